"""Lab 6: ground a planner."""

import networkx as nx

from spine_lab.adapters.robot import Subtask
from spine_lab.team.generation.plan import Answer, Count, Plan


def is_grounded(subtask, situation):
    kind = "object" if subtask.function == "ugv_inspect" else "region"
    return subtask.node in situation.graph.names(kind)


def able_robots(subtask, situation):
    graph = situation.graph
    goal = graph.region_of(subtask.node)
    return [
        name
        for name, robot in situation.team.items()
        if subtask.function in robot.functions
        if robot.flies or nx.has_path(graph.roads(robot.crosses), situation.regions[name], goal)
    ]


def never_start(subtasks):
    can_start = set()
    for _ in subtasks:
        can_start |= {subtask.id for subtask in subtasks if can_start.issuperset(subtask.after)}
    return {subtask.id for subtask in subtasks} - can_start


def checked_plan(drafter, situation):
    feedback = []
    for _ in range(3):
        plan = drafter(feedback)
        feedback = [f"{name} would wait for ever" for name in never_start(plan)]
        for subtask in plan:
            if not is_grounded(subtask, situation):
                feedback.append(f"{subtask.id}: there is no such node as {subtask.node}")
            elif not able_robots(subtask, situation):
                feedback.append(f"{subtask.id}: no robot can do it")
        if not feedback:
            return plan
    return None


def planner(situation):
    graph = situation.graph
    cars = [name for name in graph.names("object") if graph[name]["label"] == "car"]
    subtasks = [
        *(Subtask(id=r, function="ugv_map_region", node=r) for r in graph.names("region")),
        *(Subtask(id=car, function="ugv_inspect", node=car) for car in cars),
    ]
    if any(subtask.id not in situation.results for subtask in subtasks):
        return Plan(subtasks=subtasks, labels=["car"])
    number = sum("damaged" in (graph[car].get("note") or "") for car in cars)
    count = Count(what="damaged car", number=number)
    return Plan(answer=Answer(outcome="done", text=f"{number} are damaged.", counts=[count]))
