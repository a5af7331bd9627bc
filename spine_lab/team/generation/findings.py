"""Evaluates the goals that look at things: find, count, inspect and map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from spine_lab.adapters.vocabulary import split_label
from spine_lab.team.generation.plan import Count
from spine_lab.team.generation.plan_builder import PlanBuilder, Progress, merge_parallel
from spine_lab.team.generation.search import Search, is_reported, is_unanswered, judge, question_of
from spine_lab.team.generation.survey import Survey
from spine_lab.team.generation.wording import MAX_LISTED, counted, kind, listed, one, plural
from spine_lab.team.goals import Goal, Objects, Place


class Findings:
    """Plans those goals, and words what the robots reported."""

    def __init__(self, builder: PlanBuilder) -> None:
        self._builder, self._graph, self._words = builder, builder.graph, builder.words

    def search(self, goal: Goal, objects: Objects, after: tuple[str, ...], path: str) -> Progress:
        """Find, count or inspect a class of objects."""
        builder = self._builder
        is_question = bool(goal.quality) and (goal.do != "inspect" or objects.which == "any")
        if is_question:
            qualities = tuple(dict.fromkeys((goal.quality, *objects.qualities)))
            objects = objects.model_copy(update={"qualities": qualities})
            goal = goal.model_copy(update={"quality": "", "question": ""})
        is_question |= goal.yes_or_no
        if goal.do == "count":
            objects = objects.model_copy(update={"which": "all"})
        search = Search(builder, goal, objects, after, path)
        state, matches = search.state, search.matches
        if state.status == "pending":
            return state
        builder.report_objects(matches)
        if goal.do == "count" and state.status == "done":
            what = " ".join([*(f"not {q}" for q in objects.not_qualities), *objects.qualities])
            builder.counts.append(
                Count(what=f"{what} {objects.label}".strip(), number=len(matches))
            )
        if goal.quality and matches:
            holds = self._say_verdict(goal, matches, objects, search.is_complete)
            state = replace(state, holds=holds)
        else:
            self._say_matches(goal, objects, search, is_question and goal.do != "count")
            self._say_unanswered(goal, matches)
        search.say_coverage()
        return state

    def inspect(self, goal: Goal, names: list[str], after: tuple[str, ...], path: str) -> Progress:
        """Inspect objects that are on the map."""
        builder, states, inspected = self._builder, [], []
        for name in names:
            builder.labels.add(self._graph[name]["label"])
            details = {"query": question_of(goal), "after": after, "may_have_moved": True}
            subtask = builder.subtask(
                goal, f"{path} inspect {name}", "ugv_inspect", name, **details
            )
            states.append(builder.demand(subtask, f"inspect {self._words.place(name)}"))
            if states[-1].status == "done":
                seen = builder.situation.results[subtask.id].node
                inspected.append(self._graph.resolve(seen) if seen in self._graph else name)
                if inspected[-1] != name:
                    moved = self._words.place(name)
                    builder.say(f"{moved} was not where the map has it, but one like it is near")
        state = replace(merge_parallel(states), robot="")
        if state.status == "pending" or not inspected:
            return state
        builder.report_objects(inspected)
        if goal.quality:
            holds = self._say_verdict(goal, inspected, None, state.status == "done")
            return replace(state, holds=holds)
        self._say_each(inspected)
        self._say_unanswered(goal, inspected)
        return state

    def map_everywhere(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Map each region that robots may enter and can reach."""
        survey = Survey(self._builder, goal, after, f"{path} map {{}}", (), goal.except_for)
        self.look_for_everything()
        survey.cover(survey.regions)
        if survey.is_pending:
            return Progress("pending", None)
        survey.say_coverage("the mapping covered")
        holds = bool(survey.covered) and self.say_seen(survey.covered)
        if survey.is_cut_short or not survey.covered:
            return Progress("failed", None)
        return Progress(holds=holds)

    def look_for_everything(self) -> None:
        """Have the detectors report each label that they know."""
        self._builder.labels.update(self._builder.situation.labels)

    def say_seen(self, places: Sequence[Place]) -> bool:
        """Say what robots have seen from some places, and return whether there was anything."""
        builder, graph = self._builder, self._graph
        regions = list(dict.fromkeys(map(self._graph.region_of, places)))
        near = dict.fromkeys(name for region in regions for name in graph.graph[region])
        for point in (place for place in places if not isinstance(place, str)):
            near |= dict.fromkeys(n for n in graph.names("object") if builder.is_in_sight(n, point))
        seen = [
            name
            for name in near
            if graph[name]["kind"] == "object" and is_reported(builder.graph, name)
        ]
        builder.report_objects(seen)
        if len(seen) > MAX_LISTED // 2:
            tally = Counter(split_label(graph[name]["label"]).noun for name in seen).most_common()
            things = listed(f"{n} {plural(noun)}" if n > 1 else one(noun) for noun, n in tally)
        else:
            things = listed(map(self._words.located, seen))
        where = f"at {self._words.places(regions)}" if len(regions) <= 3 else "there"
        builder.say(f"seen: {things}" if seen else f"nothing was detected {where}")
        return bool(seen)

    def _say_matches(self, goal: Goal, objects: Objects, search: Search, is_question: bool) -> None:
        builder, matches = self._builder, search.matches
        is_sure = search.is_complete and search.state.status == "done"
        if not matches:
            text = f"no {kind(objects)} was {'found' if is_sure else 'confirmed'}"
            if is_question:
                opening = "no" if is_sure else "could not tell"
                gaps = ", but they could not search everywhere" if search.has_gaps else ""
                text = f"{opening}: the robots {'found' if is_sure else 'confirmed'} no "
                text += kind(objects) + gaps
            builder.say(text, first=is_question)
            return
        yes = "yes, the robots " if is_question else ""
        if matches[1:] or goal.do == "count":
            verb = {"count": "counted", "inspect": "inspected"}.get(goal.do, "found")
            least = "" if is_sure else "at least "
            builder.say(f"{yes}{verb} {least}{counted(len(matches), objects)}", first=is_question)
            self._say_each(matches, first=is_question)
        elif goal.do == "inspect" and not is_question:
            self._say_each(matches)
        else:
            builder.say(f"{yes}found {self._words.sighting(matches[0])}", first=is_question)

    def _say_unanswered(self, goal: Goal, names: list[str]) -> None:
        reports = self._builder.inspections
        if left := [
            n for n in names if n in reports and is_unanswered(goal.question, reports[n][1])
        ]:
            about = self._words.places(left)
            self._builder.say(f'the camera did not answer "{goal.question}" for {about}')

    def _say_each(self, names: list[str], first: bool = False) -> None:
        for name in names[:MAX_LISTED]:
            self._builder.say(self._words.sighting(name, "is"), first)
        if rest := len(names[MAX_LISTED:]):
            self._builder.say(f"the answer's objects list the other {rest}", first)

    def _say_verdict(
        self, goal: Goal, names: list[str], objects: Objects | None, is_complete: bool
    ) -> bool | None:
        """Say whether objects have the goal's quality, and return whether any has."""
        builder, quality, total = self._builder, goal.quality, len(names)
        verdicts = [judge(builder, name, quality) for name in names]
        yes, no = verdicts.count(True), verdicts.count(False)
        label, *others = {split_label(self._graph[name]["label"]).noun for name in names}
        things = kind(objects, many=True) if objects else plural("object" if others else label)
        if total == 1:
            name = self._words.place(names[0])
            if objects or self._words.is_new(names[0]):
                name = f"the {kind(objects) if objects else self._graph[names[0]]['label']}"
            text = {
                True: f"yes, {name} is {quality}",
                False: f"no, {name} is not {quality}",
                None: f"could not tell whether {name} is {quality}",
            }[verdicts[0]]
        elif yes == total:
            text = f"yes, {'both' if total == 2 else f'all {total}'} {things} are {quality}"
        elif no == total:
            text = f"no, {'neither' if total == 2 else 'none'} of the {total} {things} is {quality}"
        elif yes and no:
            text = (
                f"yes and no: {yes} of the {total} {things} {'are' if yes > 1 else 'is'} {quality}"
            )
        elif yes or no:
            known = f"{yes or no} {'is' if yes + no == 1 else 'are'}{' not' if no else ''}"
            text = f"of the {total} {things}, {known} {quality}; could not tell for the rest"
        else:
            text = f"could not tell whether the {total} {things} are {quality}"
        text += "" if is_complete else ", but others went unchecked"
        if total == 1:
            builder.say(f"{text}. It is {self._words.where(names[0], quality)}", first=True)
        else:
            builder.say(text, first=True)
            self._say_each(names, first=True)
        return bool(yes) or (False if no == total and is_complete else None)
