"""Lab 2: be the debugger.

Each student's faults are in the class's class.json. This works any mystery as the built-in
diagnoser would, through the bench.
"""

import spine_lab as sl

lab = sl.Lab(2)


def solve(mystery):
    case = sl.Case(mystery)
    status = case.start()
    while step := status.next:
        if step.edit:
            status = case.after_fix(apply=True)
        else:
            reply = mystery.do(step.verb, step.target)
            status = case.proceed(done=reply.done, answer=reply.answer)
    return mystery


mystery_1, mystery_2, mystery_3 = (solve(lab.mystery(number)) for number in (1, 2, 3))
