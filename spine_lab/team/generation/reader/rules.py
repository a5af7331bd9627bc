"""Reads the clauses that restrict a mission: keep-outs, unused robots, deadlines, omissions."""

from dataclasses import dataclass, field

from spine_lab.adapters.constraints import KeepOut
from spine_lab.team.generation.reader.clauses import RULES, TIMES, TRAVEL, Clause
from spine_lab.team.generation.reader.grounding import Grounding, Target, head_of, role_of
from spine_lab.team.generation.reader.operands import seconds
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.questions import is_question
from spine_lab.team.generation.reader.unclear import Unclear

ROAD_RADIUS = 4.0
"""Metres. A road is kept out of by a circle on its middle."""

_IN_A_DEADLINE = {"WE", "YOU", "HAS", "IS", "LIGHT", "NEED", "THE", "A", "ALL", "ONLY", "LIMIT"}
_IN_A_DEADLINE |= {"DONE", "DO", "TO", "THAT", "OF", "FOR", "AND", "CAN", *TIMES}
_DENIALS = ("NOT", "NO", "NOBODY", "WITHOUT")


def is_denied(crew: Phrase) -> bool:
    """Say whether a phrase rules its robots out, as `without Spot` does."""
    return crew.has("NOT", "NO", "WITHOUT", "EXCEPT")


def _shuns_no_place(clause: Clause) -> bool:
    """Say whether what is to be avoided is a kind of ground, some people, or another robot."""
    kinds = clause.kinds
    rule = next((n for n, kind in enumerate(kinds) if kind in ("AVOID", "distance")), len(kinds))
    is_apart = "crew" in kinds[:rule] and "crew" in kinds[rule:]
    return "ABILITY" in kinds or "WE" in kinds[rule:] or is_apart


@dataclass
class Rules:
    """The restrictions that have been read so far."""

    grounding: Grounding
    keep_out: list[KeepOut] = field(default_factory=list)
    banned: dict[str, Clause] = field(default_factory=dict)
    deadlines: list[float] = field(default_factory=list)
    skipped: list[tuple[Target, Clause]] = field(default_factory=list)
    last_robots: tuple[str, ...] = ()
    """What `it` stands for, in `Spot is down, so leave it here`."""

    def read(self, clause: Clause, addressed: tuple[str, ...]) -> bool:
        """Take in a clause, and return True, if it is a restriction and no more.

        A keep-out binds the robots that the clause names, or else those that are `addressed`.
        """
        if is_question(clause) and not clause.all(*RULES) and "NOT" not in clause.kinds[:2]:
            return False
        return self._keep_out(clause, addressed) or self._ban(clause) or self._skip(clause)

    def ban(self, crews: list[Phrase], clause: Clause) -> None:
        """Rule some robots out."""
        for crew in crews:
            if not (robots := self.grounding.crew(crew).robots) or crew.has("EVERYONE", "NEAREST"):
                question = f"Which robot do you mean by {self.grounding.quote(crew.span)}?"
                raise Unclear(question, crew.span, options=tuple(self.grounding.situation.team))
            self.banned |= dict.fromkeys(robots, clause)
            self.last_robots = robots

    def deadline(self, clause: Clause) -> bool:
        """Take in a clause such as `you have ten minutes`."""
        times = clause.all("deadline", "some_time", "stay")
        rest = [p for p in clause.phrases if p.kind not in _IN_A_DEADLINE]
        is_vague = all(p.has("IT", "THEM", "ANYTHING", "EVERYWHERE", "EVERYONE") for p in rest)
        is_vague |= (
            "BEFORE" in clause.links and not clause.crews and clause.kinds[0] not in ("VERB", "YOU")
        )
        if len(times) != 1 or not is_vague or clause.all("delay", "window"):
            return False
        if clause.says("every", "each") or (times[0].has("AT") and len(clause.phrases) == 1):
            return False
        self.deadlines.append(seconds(times[0]))
        clause.used.update(clause.phrases)
        return True

    def _keep_out(self, clause: Clause, addressed: tuple[str, ...]) -> bool:
        grounding, crews = self.grounding, clause.all("crew")
        things = clause.all("thing", "road")
        denials = clause.all(*_DENIALS) + [crew for crew in crews if crew.has("NO", "NOT")]
        denials += [t for t in things[:1] if t.has("NOT") and t.has("VIA")]
        is_moving = set(clause.verbs) <= {*TRAVEL, "hold"}
        is_told_off = bool(clause.all("AVOID", "OFFLIMITS", "NOFLY"))
        is_moving |= is_told_off and clause.says("make sure", "ensure", "see that")
        is_told_off |= bool(clause.all("distance")) and (not clause.verbs or "hold" in clause.verbs)
        is_told_off |= (
            "hold" in clause.verbs
            and bool(things)
            and "OUT" in clause.kinds[1:]
            and any(p.word.text == "off" for p in clause.all("OUT"))
        )
        is_told_off |= self._is_licence(clause)
        is_ordered = bool(clause.verbs or crews or clause.all("NOBODY", "LIGHT", "USE"))
        is_ordered |= bool(things) and things[0].has("VIA")
        is_implied = clause.kinds == ["NOBODY", "VERB"] and clause.says("crosses", "enters")
        is_forbidden = bool(denials and (things or is_implied) and is_moving and is_ordered)
        is_forbidden &= not clause.all("IS") or bool(clause.all("TO", "NEED", "ABLE"))
        is_forbidden &= not any(crew.has("USE", "WITH") for crew in crews)
        is_forbidden &= not (
            crews and is_denied(crews[-1]) and clause.verbs and clause.kinds[-1] == "crew"
        )
        if not (is_told_off or is_forbidden) or not is_moving:
            return False
        if crews and not things and (clause.all("OFFLIMITS") or not grounding.there):
            return False
        if (
            is_told_off
            and denials
            and not (clause.all("distance") or (clause.all("AVOID") and clause.verbs))
        ) and not (clause.all("AVOID") and clause.all("NOBODY", "NO")):
            question = f"May robots go there or not, by {grounding.quote(clause.span)}?"
            raise Unclear(question, clause.span, yes="")
        if ("hold" in clause.verbs and denials and not is_told_off) or "return" in clause.verbs:
            return False
        if clause.all("distance") and not denials and clause.all("distance")[0].has("WITHIN"):
            return False
        if is_told_off and any(role_of(thing) == "EXCEPT" for thing in things):
            return False
        robots = self._bound(clause) or (
            addressed if not crews and not clause.all("NOBODY", "IS", "OFFLIMITS") else ()
        )
        if "fly" in clause.verbs or clause.all("NOFLY"):
            team = grounding.situation.team
            robots = tuple(r for r in robots or team if r in team and team[r].flies) or ("uav",)
        radii = [d.meanings("NUMBER")[0] * d.meanings("METRES")[0] for d in clause.take("distance")]
        size = {"radius": max(radii)} if any(radii) else {}
        for road in clause.take("road"):
            ends = [grounding.places(noun)[0] for noun in road.parts]
            ends = ends or [names[0] for names in road.meanings("NODE")]
            if len(ends) != 2 or not grounding.situation.graph.graph.has_edge(*ends):
                question = f"Which road is {grounding.quote(road.span)}? Name its two ends."
                raise Unclear(
                    question, road.span, forms=("the road between {}", "the road {}", "{}")
                )
            (x1, y1), (x2, y2) = map(grounding.situation.graph.position, ends)
            middle = (x1 + x2) / 2, (y1 + y2) / 2
            self.keep_out.append(
                KeepOut(around=middle, robots=robots, **{"radius": ROAD_RADIUS} | size)
            )
        named = [
            thing
            for thing in clause.take("thing")
            if head_of(thing) != "ANYTHING" or thing.part("location")
        ]
        places = [place for thing in named for place in self._ground(thing)]
        if not things and not clause.all("UNKNOWN"):
            if _shuns_no_place(clause):
                raise self._no_place(clause)
            places = list(grounding.there)
        if not places and not things:
            question = f"What should they keep out of, by {grounding.quote(clause.span)}?"
            unknown = clause.all("UNKNOWN")
            raise Unclear(question, unknown[0].span if unknown else (clause.span[1],) * 2)
        grounding.remember([Target(tuple(places))] if places else [])
        self.keep_out += [KeepOut(around=place, robots=robots, **size) for place in places]
        clause.take(*_DENIALS, "AVOID", "OFFLIMITS", "NOFLY", "VERB", "OR", "VIA")
        return True

    def _no_place(self, clause: Clause) -> Unclear:
        question = (
            f"Robots can be kept out of places only, and {self.grounding.quote(clause.span)} names "
            "none. Which places are meant? Or shall I leave it out?"
        )
        return Unclear(question, clause.whole_span, yes="", forms=(". Avoid {}. ", ". {}. "))

    def _is_licence(self, clause: Clause) -> bool:
        """Say whether a clause is like `only Spot may cross the bridge`."""
        is_only = any(crew.has("ONLY") for crew in clause.crews)
        return is_only and clause.says("may", "allowed", "permitted") and "thing" in clause.kinds

    def _ground(self, thing: Phrase) -> tuple[str | tuple[float, float], ...]:
        if head_of(thing) in ("IT", "THEM", "EVERYWHERE") and self.grounding.there:
            return self.grounding.there
        return self.grounding.places(thing)

    def _bound(self, clause: Clause) -> tuple[str, ...]:
        """Take the robots that a keep-out binds: `the drone`, or `everyone except Spot`."""
        crews, team = clause.take("crew"), self.grounding.situation.team
        spared = [
            r
            for crew in crews
            if crew.has("EXCEPT") or self._is_licence(clause)
            for r in self.grounding.crew(crew).robots
        ]
        named = [
            robot
            for crew in crews
            if not crew.has("EXCEPT", "EVERYONE") and not self._is_licence(clause)
            for robot in self.grounding.crew(crew).robots
        ]
        things = clause.all("thing")
        if not crews and self.last_robots and things[1:] and head_of(things[0]) == "IT":
            clause.used.add(things[0])
            named = list(self.last_robots)
        self.last_robots = tuple(named) or self.last_robots
        return tuple(robot for robot in named or (team if spared else ()) if robot not in spared)

    def _ban(self, clause: Clause) -> bool:
        crews, things = clause.all("crew"), clause.all("thing")
        if clause.verbs == ["fly"] and clause.all("NO", "NOT", "NOBODY") and not crews + things:
            team = self.grounding.situation.team
            self.banned |= {name: clause for name, robot in team.items() if robot.flies}
            clause.take("VERB", "NO", "NOT", "NOBODY")
            return True
        is_it = not crews and bool(self.last_robots) and all(head_of(t) == "IT" for t in things)
        if (things and not is_it) or not (crews or is_it) or clause.all(*TIMES, "road"):
            return False
        if not set(clause.verbs) <= {"go", "send", "fly", "hold"}:
            return False
        is_off = bool(clause.all("IDLE", "OFFLIMITS", "AVOID", "HERE", "SKIP"))
        is_off |= bool(clause.all("OUT")) and ("IS" in clause.kinds or "hold" in clause.verbs)
        denials = len(clause.all(*_DENIALS)) + any(map(is_denied, crews[:1]))
        if "hold" in clause.verbs and denials:
            return False
        if is_off + denials != 1 or (is_it and not things and not clause.all("IDLE", "HERE")):
            return False
        if (clause.all("UNKNOWN") and not is_off) or (
            is_it and denials and not clause.all("USE", "VERB")
        ):
            return False
        if is_it and self.grounding.text[: clause.span[0]].strip() == "":
            return False
        if crews and crews[0].has("EVERYONE", "AGENT") and not crews[0].has("ABILITY"):
            return False
        # `Spot must not use the stairs` bars the stairs, where `Husky cannot` gives a reason.
        team, grounds = self.grounding.situation.team, clause.all("ABILITY")
        robots = [r for crew in crews for r in self.grounding.crew(crew).robots if r in team]
        if any(ground.word.meaning in team[r].crosses for ground in grounds for r in robots):
            raise self._no_place(clause)
        self.banned |= dict.fromkeys(self.last_robots if is_it else (), clause)
        self.ban(crews, clause)
        clause.used.update(
            p for p in clause.phrases if p.kind not in ("UNKNOWN", "CLOCK", "NUMBER")
        )
        return True

    def _skip(self, clause: Clause) -> bool:
        """Take in `skip the gym` and `do not inspect car 2`."""
        is_looking = bool({"map", "inspect", "find", "count"} & set(clause.verbs))
        denials, kinds = clause.all("NOT", "NO"), clause.kinds
        is_refused = denials and clause.verbs and kinds.index(denials[0].kind) < kinds.index("VERB")
        if is_refused and "handle" in clause.verbs:
            clause.used.update(clause.phrases)
            return True
        is_except = role_of(clause.phrases[0]) == "EXCEPT" and len(clause.phrases) == 1
        is_skip = clause.all("SKIP") or (is_refused and is_looking) or is_except
        if not is_skip or clause.all("crew"):
            return False
        if not clause.all("thing"):
            is_staying = set(clause.verbs) == {"return"}
            clause.used.update(clause.phrases if is_staying else ())
            return is_staying
        for thing in clause.take("thing"):
            self.skipped += [(target, clause) for target in self.grounding.targets(thing)]
        clause.take("SKIP", "NOT", "NO", "VERB", "OR")
        return True
