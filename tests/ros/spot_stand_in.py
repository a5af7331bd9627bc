"""Spot's gRPC services on loopback, from Boston Dynamics' own definitions. It walks straight."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import grpc
import trustme
from bosdyn.api import (
    auth_pb2,
    basic_command_pb2,
    estop_pb2,
    header_pb2,
    lease_pb2,
    power_pb2,
    robot_command_pb2,
    time_sync_pb2,
)
from google.protobuf.message_factory import GetMessageClass

SPEED = 5.0
SERVICES = {
    "auth": "Auth",
    "directory": "Directory",
    "time-sync": "TimeSync",
    "lease": "Lease",
    "estop": "Estop",
    "power": "Power",
    "robot-state": "RobotState",
    "robot-command": "RobotCommand",
}
Trajectory = basic_command_pb2.SE2TrajectoryCommand.Feedback
Mobility = basic_command_pb2.RobotCommandFeedbackStatus


class SpotStandIn:
    """`at` is a complex number in its odom frame. It will not step where `is_barred` says."""

    def __init__(self, certificate, is_barred=lambda at: False):
        self.is_barred, self.at, self.yaw, self._moved_at = is_barred, 0j, 0.0, time.time()
        self.is_stopped = self.is_powered = self.is_blocked = False
        self.holder, self.goal, self.until = None, None, 0.0
        self.server = grpc.server(ThreadPoolExecutor(1))
        for name, title in SERVICES.items():
            self._add(name.replace("-", "_"), f"{title}Service")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(certificate)
        own = authority.issue_cert("*.spot.robot")
        pair = own.private_key_pem.bytes(), own.cert_chain_pems[0].bytes()
        port = self.server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        self.address = f"127.0.0.1:{port}"
        self.server.start()

    def where(self):
        """Walk on up to now, or to the end of its command."""
        now = time.time()
        seconds, self._moved_at = min(now, self.until) - self._moved_at, now
        for _ in range(round(seconds / 0.01) if self.goal and not self.is_stopped else 0):
            way = complex(self.goal.position.x, self.goal.position.y) - self.at
            step = way / max(1, abs(way) / (SPEED * 0.01))
            self.is_blocked = self.is_barred(self.at + step)
            self.at, self.yaw = self.at + step * (not self.is_blocked), self.goal.angle
        return self.at

    def _add(self, module, service):
        described = import_module(f"bosdyn.api.{module}_service_pb2").DESCRIPTOR.services_by_name
        methods = [method for method in described[service].methods if hasattr(self, method.name)]
        handlers = {method.name: self._handler(method) for method in methods}
        generic = grpc.method_handlers_generic_handler(f"bosdyn.api.{service}", handlers)
        self.server.add_generic_rpc_handlers([generic])

    def _handler(self, method):
        asked, told = GetMessageClass(method.input_type), GetMessageClass(method.output_type)

        def handle(request, context):
            self.where()
            response = told()
            response.header.error.code = header_pb2.CommonError.CODE_OK
            response.header.request_received_timestamp.GetCurrentTime()
            response.header.response_timestamp.GetCurrentTime()
            getattr(self, method.name)(request, response)
            return response

        return grpc.unary_unary_rpc_method_handler(handle, asked.FromString, told.SerializeToString)

    def _is_leased(self, request, response):
        is_own = request.lease.client_names[:1] == [self.holder]
        result, kinds = response.lease_use_result, lease_pb2.LeaseUseResult
        result.status = kinds.STATUS_OK if is_own else kinds.STATUS_OLDER
        result.attempted_lease.CopyFrom(request.lease)
        result.latest_known_lease.CopyFrom(request.lease)
        result.latest_known_lease.sequence[0] += not is_own
        return is_own

    def GetAuthToken(self, request, response):
        kinds, is_right = auth_pb2.GetAuthTokenResponse, request.password == "dummy"
        response.status = kinds.STATUS_OK if is_right else kinds.STATUS_INVALID_LOGIN
        response.token = "dummy"

    def ListServiceEntries(self, request, response):
        for name, title in SERVICES.items():
            kind = f"bosdyn.api.{title}Service"
            response.service_entries.add(name=name, type=kind, authority="api.spot.robot")

    def TimeSyncUpdate(self, request, response):
        response.clock_identifier = "clock"
        response.state.status = time_sync_pb2.TimeSyncState.STATUS_OK

    def AcquireLease(self, request, response):
        kinds = lease_pb2.AcquireLeaseResponse
        response.status = kinds.STATUS_RESOURCE_ALREADY_CLAIMED if self.holder else kinds.STATUS_OK
        self.holder = self.holder or request.header.client_name
        response.lease.CopyFrom(
            lease_pb2.Lease(resource="body", epoch="1", sequence=[1], client_names=[self.holder])
        )

    def RetainLease(self, request, response):
        self._is_leased(request, response)

    def ReturnLease(self, request, response):
        response.status, self.holder = lease_pb2.ReturnLeaseResponse.STATUS_OK, None

    def GetEstopSystemStatus(self, request, response):
        level = estop_pb2.ESTOP_LEVEL_CUT if self.is_stopped else estop_pb2.ESTOP_LEVEL_NONE
        response.status.stop_level = level

    def PowerCommand(self, request, response):
        self.is_powered = self._is_leased(request, response)
        response.status = power_pb2.STATUS_SUCCESS

    def GetRobotState(self, request, response):
        power = response.robot_state.power_state
        power.motor_power_state = power.STATE_ON if self.is_powered else power.STATE_OFF
        edges = response.robot_state.kinematic_state.transforms_snapshot.child_to_parent_edge_map
        edges["odom"].parent_frame_name, edges["body"].parent_frame_name = "", "odom"
        pose = edges["body"].parent_tform_child
        pose.position.x, pose.position.y = self.at.real, self.at.imag
        pose.rotation.z, pose.rotation.w = math.sin(self.yaw / 2), math.cos(self.yaw / 2)

    def RobotCommand(self, request, response):
        kinds = robot_command_pb2.RobotCommandResponse
        response.status = kinds.STATUS_OK if self.is_powered else kinds.STATUS_NOT_POWERED_ON
        if self._is_leased(request, response) and self.is_powered:
            walk = request.command.synchronized_command.mobility_command.se2_trajectory_request
            assert walk.se2_frame_name == "odom" * len(walk.trajectory.points)
            self.goal = walk.trajectory.points[0].pose if walk.trajectory.points else None
            self.until, self.is_blocked = walk.end_time.ToNanoseconds() / 1e9, False
            response.robot_command_id = 1

    def RobotCommandFeedback(self, request, response):
        mobility = response.feedback.synchronized_feedback.mobility_command_feedback
        is_over = self.goal and time.time() > self.until
        mobility.status = (
            Mobility.STATUS_COMMAND_TIMED_OUT if is_over else Mobility.STATUS_PROCESSING
        )
        if not self.goal:
            mobility.stand_feedback.status = mobility.stand_feedback.STATUS_IS_STANDING
            return
        told, left = (
            mobility.se2_trajectory_feedback,
            complex(self.goal.position.x, self.goal.position.y) - self.at,
        )
        told.status = (
            Trajectory.STATUS_IN_PROGRESS if abs(left) > 0.01 else Trajectory.STATUS_STOPPED
        )
        told.final_goal_status = Trajectory.FINAL_GOAL_STATUS_BLOCKED * self.is_blocked
