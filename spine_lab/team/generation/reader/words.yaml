# The reader's words. Commas part the phrases, and `(a|b|)` is a, b or nothing. The longest match wins.
# The labels, qualities and their synonyms are in hardware/team/vocabulary.yaml.

# Each also in its -s, -ing and -ed forms.
verbs:
  go: >-
    go, run (down|over|up|out|by), (go|head|move|carry|continue|drive|press|push) on, push (up|forward|ahead), pull (up|in), stops, next stop, goto, drive, move, navigate, head, head for, travel, walk, proceed, visit, reach, roll, hit,
    continue, advance, swing (by|past|through), stop (by|at|off at|in at), pop, drop by, hurry, rush,
    (make|work) (your|its|their) way, make for, relocate, reposition, enter, approach, cross, pass, come,
    cut, nip, dash, zip, stroll, call in at, look in at, make (your|its|their) way over, hustle, scoot, trot, climb, report to, destination, arrive, end (up|at), finish (up at|at)
  send: send, dispatch, deploy, launch, route, direct
  fly: fly, overfly, flyover, buzz
  return: return, come back, come down again, recall, retreat, fall back, pull back, turn (back|around), withdraw
  gather: gather, regroup, rally, assemble, muster, converge, form up, group up
  meet: meet, rendezvous, link up, join, rv
  map: >-
    map, remap, survey, scout, explore, scan, chart, recon, recce, reconnoitre, reconnoiter, cover,
    look around, sweep, reconnaissance, overview, wander, mooch, canvass, poke around, (nose|snoop|sniff) around, (a|) (nose|poke) (round|about), walk (round|around) of
  inspect: >-
    inspect, reinspect, inspection, inspections, inspection (report|reports), examine, examination, assess, assessment, describe,
    description, investigate, check, recheck, double check, checkup, look, peek, photograph, photo,
    picture, pic, image, snapshot, eyeball, eyes, visual, once over, gander, glance, size up, evaluate, scope, close up, view
  find: >-
    find, locate, search, look for, hunt, seek, track down, discover, detect, pinpoint, comb,
    whereabouts, keep (an eye|a look|a lookout|watch) out, keep a lookout, try, track (one|it|them) down, come across, turn up, look around for
  count: count, recount, tally, inventory, enumerate, add up, tot up, total up, account for, take stock, stock (check|take|count), stocktake, census
  report: >-
    report, list, determine, identify, see, know, find out, figure out, work out, confirm, verify,
    (tell|show|update|notify|alert|inform|ping|radio|call) (me|us), let (me|us) know, flag, note, log,
    report back, (get|radio|call) back to (me|us), (radio|call) (in|it in|back), make sure, ensure, see that,
    any idea, wonder, shout, holler, yell, sing out, (give|send) (me|us) a shout, keep (me|us) posted, update, sitrep, rundown, read
  hold: >-
    hold, keep, station, position, park, stay, wait, remain, sit, post, stand, stand by, standby,
    pause, linger, loiter, hover, idle, leave, hang (out|tight|around|about|on|fire), camp, set up, land,
    guard, watch, monitor, observe, stand (guard|watch), keep (watch|an eye on), hold position
  relay: relay, repeater, as a link, (act|serve) as (a|the|our|) (radio|comms|comm|signal|) (relay|repeater)
  patrol: patrol, loop, circuit, circle, round, tour, shuttle, back and forth
  deliver: deliver, delivery, carry, haul, transport, ferry, drop, drop off, hand
  fetch: fetch, pick up, collect, grab, retrieve, load up
  recharge: recharge, charge, top (up|off), plug (it|them|yourself|) in, put (yourself|itself|it) on charge, juice up
  # What no robot can do. The answer says so.
  handle: >-
    close, shut (off|down), turn (off|on), switch (off|on), turn, switch, lock, unlock, fix, repair,
    mend, restart, reset, refuel, fill, refill, drain, lift, push, pull, tow, drag, clean, wash, paint,
    mop, plug, patch, seal, tighten, loosen, replace, remove, unload, extinguish, put out, rescue,
    treat, bandage, evacuate, feed, catch, arrest, dig, weld, stack, unblock, spray, mow, restore,
    disconnect, reconnect, touch, kick, shoot, destroy, break, chop, shovel, cut (down|up), power (up|on|down|off), (start|fire) up, jump start, pump out, bail out,
    load, hose, prune, trim, grit, hoist, raise, lower, sweep up, (clear|tidy) (up|away), reattach, tie (up|down), hook up, winch, reboot, pour, wipe, shove, sandbag

# Read as the words on the left.
rewrites:
  do not: dont, (do|does) n't, doesnt, didnt
  can not: cant, cannot, ca n't, wont, wo n't
  is not: isnt, arent, wasnt, ai n't
  has not: hasnt, havent
  should not: shouldnt, mustnt
  what is: whats
  where is: wheres
  there is: theres
  that is: thats
  we is: im
  you is: youre
  you has: youve
  they is: theyre
  count people: headcount, head count
  injured people: casualties, victims, the (injured|wounded) ones
  injured person: casualty, victim
  people: >-
    survivors, humans, folks, pedestrians, civilians, residents, intruders, trespassers, bodies,
    (sign|signs) of life, villagers, men, women, children, hikers, walkers
  person: survivor, human, intruder, trespasser, man, woman, guy, farmer, hiker, walker, child, boy, girl, resident
  which person is: who (is|'s) (left|still|out)
  pole: (power|utility|telephone|electric|electricity|phone) pole, pylon
  poles: (power|utility|telephone|electric|electricity|phone) poles, pylons
  barrel: (fuel|oil|chemical) (barrel|drum)
  barrels: (fuel|oil|chemical) (barrels|drums)
  tank: (fuel|water|storage|gas|diesel) tank
  valve: (fuel|gas|main|shutoff) valve
  pump: (water|irrigation) pump
  generator: genset, genny, gen, (backup|diesel|power) generator
  container: (shipping|storage) container
  truck: (delivery|pickup) truck
  trucks: delivery trucks
  dogs: animals, pets
  dog: animal, (lost|missing|stray|farm|loose) dog, puppy, pup
  the person: (the|a) (missing|lost) (person|visitor|student|worker|kid), a (visitor|student|worker) (unaccounted for|missing)
  all people: (missing|stranded|trapped) (people|persons)
  the drone: (the|a) (bird|quadcopter|copter|aerial unit|flyer), air support
  only use the drone: air only, by air only
  no flying: too (windy|dark|wet|gusty|foggy|stormy) (to fly|for flying|for the (drone|uav)), ground only
  but avoiding: >-
    but not (via|through|thru|by way of|across),
    without (using|entering|crossing|(going|passing|cutting|driving) (through|into|near|via|over|across))
  want: would like
  what is the status of: (what 's|what is|whats) (the (story|deal|situation|score) (with|on)|up with|going on with)
  via: (take|taking|use|using) the (route|road|way|path) (through|via|past)
  is there: has (anyone|anybody|someone|somebody) (left|parked|dumped|seen)
  see if anyone is at: (see|check|find out|tell me|know) who (is|'s) (at|on|in)
  first: before (you|it) (set off|sets off|start|starts), before (setting off|starting)
  the nearest robot: (whichever|whoever) (is|'s) (nearest|closest)
  as a relay: to (extend|boost|keep|improve|maintain) (the|our|) (radio|comms|signal) (range|link|coverage|)
  can we: are we able to
  for: (for|over) the next
  it is not: its not
  reaches: (has|have|'s) been to
  wants to know whether: (is|are|'s|'re|was|) (asking|asks) (if|whether)
  is intact: (made it through|survived|came through) (the night|the storm|the flood|) (ok|okay|alright|in one piece|)
  empty: unloaded, emptied
  check whether there is anyone: (make sure|check|confirm) there ('s|is) (nobody|no one)
  with the drone: from (the air|above|overhead), by air, aerial, aerially, overhead
  with a ugv: on (foot|the ground), by ground
  ugv: ground (robot|unit|vehicle|bot)
  all ugv: (all|both|) (the|) (ground (robots|units|vehicles|bots|team|crew)|ugvs), the two ground (robots|units)
  damaged: >-
    damage, (signs|sign) of damage, (storm|visible|structural) damage, dented, dents, smashed, wrecked,
    busted, banged up, beat up, cracked, trashed, storm damaged, downed, snapped
  leaking: leak, leaks, leakage, leaked, (signs|sign) of (a leak|leaks|leaking|leakage)
  injured: injuries, injury, harmed, in need of (help|medical attention)
  intact: in (one piece|good shape|good condition), unbroken
  unharmed: uninjured, unhurt
  full: loaded
  open: ajar, (left|standing|propped) open
  2 times: twice
  3 times: thrice
  30 seconds: half a minute
  90 seconds: a minute and a half
  30 minutes: half an hour, a half hour
  15 minutes: a quarter of an hour, quarter of an hour
  2 minutes: a couple (of|) minutes
  both robots: both of you, you (two|both), the two of you
  is coming: (is|are|'s|'re) on (its|the|their|his|her) way, (is|are) en route
  is injured: (needs|need) (help|medical attention|a medic)
  to: between here and
  look for people: (welfare|wellness) check
  is damaged: came down, fell (down|over), (has|is) fallen
  the injured people: whoever (is|'s) (injured|hurt)
  if we can reach: if you can (get to|reach|get through to|get across|get over|cross)
  if you find: if you can (find|see|spot|locate)
  can we reach: >-
    is it possible to (reach|get to),
    can (a|an|the) (vehicle|truck|lorry|van|car|ambulance|convoy) (get|drive|make it) (through|)
  a check: a spot check, a quick spot check
  never: (i|we) ('d|would) rather not
  then to: on to, onward to
  go to: (sail|sails|cruise|cruises) (out|over|across|) to, (moor|moors) (at|by)
  go back: (sail|sails|cruise|cruises) back
  relay: (comms|comm|radio|signal|communications) (relay|repeater|link), relay (the|our|) (signal|comms), relay point
  if so: if yes
  return home: rtb, return to launch
  before going to: on (the|your|its) way (over|out|) to, en route to
  before returning: on (the|your|its) way (back|home)
  by: past
  not before: no (earlier|sooner) than, not (until|till), (do not|do n't|dont) (start|begin|leave) (for|until|before)
  after: starting (in|after), wait until
  go through: get (through|across|past)
  whether we can reach: whether (it is|it 's) possible to (reach|get to)
  we need: i 'd like, we 'd like, i would like, we would like, i 'd love, id like

# Other names for places, if the map has the one on the left.
places:
  laboratory: lab, labs, lab building, science building
  cafeteria: canteen, cafe, caf, dining hall, mess hall
  gym: gymnasium
  library: lib, library building
  quad: quadrangle, courtyard
  parking lot: car park, carpark, parking, parking area, lot
  sports field: (playing|athletic|football|soccer|sport) field, pitch
  greenhouse: glasshouse
  gate: (main|front|entrance) gate, (main|) entrance
  dock: loading (dock|bay), bay
  mezzanine: mezz, mezzanine (level|floor)
  scrap heap: (scrap|junk) (pile|yard), scrap
  workshop: shop
  fuel depot: fuel (dump|store|station|area)
  office: (main|front|site) office
  staging area: staging, staging point
  farmhouse: house
  crossroads: crossroad, junction, intersection
  marsh: marshland, swamp
  school: schoolhouse
  village: town

units:
  1: s, sec, secs, seconds
  60: min, mins, minute, minutes
  3600: h, hr, hrs, hour, hours
lengths:
  1: m, meter, meters, metre, metres
  0.3048: ft, feet, foot
  0.9144: yards, yds
abilities:
  stairs: (climb|climbs|climbing|handle|handles|take|manage|get up|go up|) (the|) (stairs|steps), stair (climbing|capable), legs, legged
  mud: (cross|crossing|handle|handles|get through|go through|drive through|deal with|) (the|) mud, mud capable
  water: (cross|handle) water, swim
  inspect: camera

classes:
  # Punctuation and links
  AND: and, plus, including, especially, as well as, along with, and also
  OR: or, nor, and or
  BUT: but, though, however, although
  SO: so, therefore, so that
  BECAUSE: because, since, cause, cuz, coz, due to, given that, in case of, on account of
  THEN: >-
    then, after (that|this|which), afterward, afterwards, following that, followed by, next, finally,
    lastly, from there, secondly, thirdly, subsequently, once there, on arrival, upon arrival,
    (once|when|after) (you|it|they) (get|gets|is|'s|'re|are) there, while (you 're|you are|youre|) there,
    and only then, only then, to finish, at the end
  MEANWHILE: >-
    meanwhile, in the meantime, meantime, in parallel, also, separately, (both|all) at once,
    while (you 're|you are|youre) (at it|out|out there|about it), while that (happens|is happening|'s happening|is going on|'s going on)
  TOGETHER: together, at the same time, simultaneously, at one time, in sync
  EARLIER: but first, before (that|this|anything else), on (the|your|its) way, en route, along the way, beforehand
  FIRST: first, firstly, first (of all|off|up|thing), (start|begin|starting|beginning) (by|with|at), to (start|begin) with
  SECOND: second, third, fourth
  LAST: last, for last, (finish|finishing|end|ending) with, last of all
  ORDERED: one by one, one at a time, in (that|this|) order, in sequence, one after (another|the other), in turn
  WHILE: while, whilst
  BEFORE: before, prior to, ahead of
  AFTER: after, once, when, as soon as, upon, whenever
  UNTIL: until, till, til
  IF: if, provided, provided that, in case, as long as, assuming, in the event (of|that), only if
  UNLESS: unless, except if
  CASE: in (which|that) case
  ELSE: otherwise, else, or else, failing that
  DONE: done, finished, complete, completed, in (place|position), set, ready, finish, finishes, arrives, there yet

  # Small words
  THE: the, my, our, your, their, his, her, its, those, these
  A: a, an, any, some, either, whichever, any one, a single, at least one
  ALL: all, both, every, each, every single, every last, each and every
  OF: of
  AT: at, in, on, near, around, inside, next to, beside, close to, outside, across, throughout, nearby, above, behind, in front of
  BY: by
  TO: to, into, toward, towards, onto, as far as
  FROM: from
  VIA: via, through, thru, by way of, passing
  FOR: for
  WITH: with, using
  WITHOUT: without, minus, w o
  EXCEPT: except, except for, other than, apart from, excluding, besides, aside from, but not, save for, rather than, instead of
  BETWEEN: between, linking, connecting
  IS: is, are, r, am, was, were, 's, 're, 'm, be, been, being, looks, seems, seem, appears, turns out (to be|), (supposed|said|meant|reported) to be, looking like
  HAS: has, had, 've, got, have got
  DO: do, does, did, doing
  CAN: can, could, would, will, 'll, 'd, may, might, shall, gonna, going to be
  ABLE: able, allowed, permitted, capable
  NEED: need, needs, needed, want, wants, must, should, (have|has|got|ought) to, gotta, wanna, require, requires, due (for|), up for
  LIGHT: >-
    have, having, get, gets, getting, let, give, make, makes, made, run, runs, perform, conduct, carry out, take,
    takes, taking, put, place, bring, brings, tell, ask, pick, start, begin, handle, handles, task
  USE: use, uses, used, assign, assigned, assign (it|this|that|) to, involve, job for, (this|that|it) (is|'s) for
  NOT: not, n't, never, under no circumstances, on no account, at no point
  'NO': no, none, nothing, zero, neither, no more
  NOBODY: nobody, no one, noone, none of (you|them|the robots), no (robot|robots|units|bots)
  THAT: that, this, who
  IT: it, him, that one, this one, he, she
  THEM: them, they, em, ones of them, (all|both) of them, them (all|both), each one, every one, each of them
  ONE: one, ones
  OTHER: other, remaining, another
  THERE: there, that (area|place|spot|location|zone|way), the (area|place) there
  HERE: here, put here, where (it is|it 's|you are|they are), behind here
  YOU: you, u, ya
  WE: >-
    i, we, me, us, security, boss, manager, supervisor, foreman, insurance, maintenance, facilities,
    crew, crews, driver, drivers, owner, police, medics, medic, command, dispatcher, staff, students,
    student, workers, contractor, contractors, inspector, auditor, engineer, engineers, management,
    professor, dean, caller, family, neighbour, neighbor, kids, kid, ambulance, paramedics, janitor,
    porter, caretaker, groundskeeper, gardener, cleaner, cleaners, receptionist, colleague, lecturer, technician, tech,
    fitter, mechanic, electrician, plumber, customer, client, supplier, council, insurers, vet, health and safety, head office, parent,
    (grounds|maintenance|cleaning|repair|rescue|line|fire) (team|staff|crew)
  ONLY: only, just, alone, solo, by itself, on its own, exclusively
  OUT: out, off, down
  BACK: back
  ORNOT: or not
  INSTEAD: instead, (scratch|cancel|belay) that, no wait, wait no, correction, i mean, i meant, (sorry|actually) no, no sorry, make that, change of (plan|plans)
  SAME: too, as well, the same, same, same thing, likewise, ditto

  # Questions
  WHETHER: whether, whether or not
  HOWMANY: how many, (the|a|) (total|) number of, (the|a|) total (number|count|), the number
  WHERE: where, location, locations, positions, (the|their|its) (position|coordinates)
  WHICH: which
  WHAT: what, how, how (bad|badly|big|much), whatever
  WHY: why, how come
  FINE: ok, okay, alright, all right, fine
  TOPIC: colour, color, colours, colors, condition, conditions, state, status, shape, details, level, reading

  # Things
  HOME: >-
    home, base, home base, (the|) (start|starting) (point|location|position), the start, hq,
    where (you|it|they|we) (started|began|came from), the beginning
  EVERYWHERE: >-
    everywhere, anywhere, somewhere, (whole|entire|) (area|site|campus|yard|farm|property|grounds|facility|premises|farmland),
    (whole|entire) (map|place|thing), the place, (regions|areas|places|zones), every (region|location|zone), out there, onsite
  ANYTHING: anything, anything (unusual|odd|suspicious|out of the ordinary|of note|going on), everything, something, things, objects, stuff, equipment, assets, items
  PAYLOAD: >-
    (care|aid|) (package|packages), parcel, payload, (first aid|medical|med|tool|spill|repair|trauma|) kit,
    medkit, (medical|emergency|relief|) supplies, medicine, meds, food, (drinking|bottled|) water, blankets, blanket,
    tools, toolbox, (spare|) (parts|part), (spare|fresh) (battery|batteries), documents, paperwork, keys, mail,
    (fire|) extinguisher, defibrillator, aed, rations, wrench, sample, samples, cargo, first aid,
    envelope, letter, laptop, (spare|) (fuses|fuse), spare radio, (two way|handheld) radio, torch, flashlight, insulin, bandages, sandwiches, clipboard,
    manifest, invoice, papers, folder, book, books, defib, phone charger, rope, helmet, gloves, spanner, stretcher
  ROAD: road, roads, route, routes, path, paths, way, roadway, roadways, stretch, road network, (supply|access|main|evacuation) (route|road|routes|roads), access, streets
  BLOCKED: >-
    blocked, obstructed, impassable, cut off, washed out, blockage, blockages, obstruction, obstructions,
    closure, closures, roadblock, roadblocks, obstacles, debris, blocking, blocks
  CLEAR: clear, passable, drivable, driveable, reachable, accessible, unblocked, unobstructed

  # Robots
  AGENT: robot, bot, unit, rover, one of (you|the robots|the bots), whoever, whoever ('s|is) (free|available), a relay robot, something that, whichever one
  EVERYONE: >-
    robots, bots, units, (whole|entire|) (team|fleet|squad), all (three|four|) of you, all (three|four) robots, you lot, you all, y'all, you guys,
    all (call signs|stations|hands)
  SOMEONE: someone, somebody, anyone, anybody
  EVERYBODY: everyone, everybody
  OTHERS: the others, one of the (others|other two), the other two, the rest, (everyone|everybody|someone|somebody|anyone|anybody) else, the rest of (you|the team|the robots)
  NEAREST: nearest, closest, nearer, closer
  FARTHEST: farthest, furthest, most distant, (farthest|furthest) away
  FASTEST: fastest, quickest

  # Constraints
  AVOID: >-
    (do not|do n't|dont) disturb, give it a miss, avoid, avoids, avoiding, bypass, bypassing, (steer|steering|stay|stays|staying|keep|keeps|keeping) (well|) (clear|away|out|off),
    (well|far|) (away from|clear of|out of|off of), (go|going|route|drive|detour|work|steer) around it, detour around,
    (a|) wide berth, nowhere near, anywhere near, (keep|stay) (your|a safe|a|) distance, (stay|keep) back,
    (route|steer|detour) around
  OFFLIMITS: >-
    off limits, out of bounds, no go, no go (zone|area), forbidden, prohibited, restricted, restricted (area|zone), keep out (zone|area),
    (closed|cordoned|roped|sealed|fenced|taped|blocked) off, no entry, exclusion zone, quarantined, banned, barred,
    not (allowed|permitted), closed to (robots|traffic|us|you)
  NOFLY: no fly, no fly (zone|area)
  IDLE: >-
    out of (it|this|this one|action|service|commission|order), grounded, benched, offline, unavailable, (stay|stays|staying) put,
    (sit|sits|sitting) (this|this one|it) out, (stand|stands) down, (down|in|out) for (maintenance|repair|repairs|service), in reserve,
    (needed|busy|wanted) elsewhere, tied up, parked up, on the bench today, stay on the ground, stays on the ground
  SKIP: >-
    skip, skipping, ignore, ignoring, exclude, omit, leave out, forget (about|), never mind, disregard,
    (do not|do n't|dont|no need to) (bother|worry) (with|about|), no need (to|for), (do not|do n't|dont) (need|care) (to|about|)
  PRIORITY: >-
    (top|high|highest|first|main|number one|) priority, priority (one|1), prioritize, prioritise, (most|more) (important|urgent),
    matters (most|more), (come|comes) first, takes (priority|precedence), critical, urgent
  LATER: >-
    (low|lower|lowest|second) priority, can wait, (less|least|not) (important|urgent), secondary,
    if (there is|there 's|you have|you 've got|we have) time, (if|) time (permits|permitting|allows)
  WITHIN: >-
    within, (in|) (under|less than), inside of, no (later|more|longer) than, at most, (in|within) the next,
    (do not|do n't|dont) take (more|longer) than, closer than
  LIMIT: deadline, time limit, max, maximum, tops, or less, limit, left, budget, hard stop
  TIMES: times, laps, lap, loops, rounds, circuits, passes
  CLOCK: noon, midnight, o'clock, pm, dark, dusk, dawn, sunset, sunrise, nightfall, lunch, tomorrow, later, tonight

  # A statement with one of these may mean "keep out".
  HAZARD: >-
    danger, dangerous, unsafe, hazard, hazardous, toxic, fire, burning, flooded, flooding, underwater, live, wire, wires,
    collapsed, collapsing, unstable, spill, fumes, gas, chemical, contaminated, construction, roadworks, crowded, packed,
    busy, slippery, icy, wet, explosive, sinkhole, event, ceremony, exam, exams, smoke, sparking, safe, risky, private
  # Words that open a statement, and never an order.
  NEWS: >-
    safety, storm, storms, wind, winds, rain, weather, flood, power, outage, comms, alarm, alarms, reports, word, rumour, rumor,
    shift, audit, big, bad, heavy, strong, high, possible, suspected, lots of, heard, looks like, sounds like, apparently,
    night, last night, yesterday, earlier, overnight, end of (day|shift|the day), fuel, smell, complaint, complaints,
    emergency, incident, accident, break in, routine, new, missing, lost, stolen, time for, closing time, lights, battery, signal,
    briefing, meeting, handover, records, (ca n't|cannot|cant) (reach|get hold of|raise|contact) (him|her)

  # Passed over wherever they stand.
  FILLER: >-
    please, pls, plz, kindly, thanks (a lot|so much|), thank you, thx, ty, cheers, ta, for (me|us|you), hi, hiya, hey, stop and, hello, yo,
    right, (good|) (morning|afternoon|evening), listen, listen up, heads up, attention, fyi, um, uh, oh, well, actually,
    simply, now, right (now|away), asap, immediately, at once, straight away, quickly, quick, real quick, fast, pronto, stat, urgently,
    promptly, as (soon|fast|quickly|quick) as (possible|you can), on the double, carefully, thoroughly, thorough, properly, closely,
    (if|when|whenever) you (can|could|would|get a chance|get a sec|have a moment|get a minute|do n't mind), if possible, no rush,
    go ahead (and|), let 's, lets, mind, be sure to, remember to, (do not|do n't|dont) forget (to|), try (to|and), help (me|us),
    over, up, about, roughly, approximately, exactly, still, currently, today, this (morning|afternoon|evening), again,
    really, very, even, ever, actual, exact, current, good, full on, detailed, brief, proper, fresh, nice, little, old, at all, anyway,
    in any order, any order, (in|) (whatever|whichever) order, order (does not|does n't|doesnt) matter, in total, altogether, overall,
    roger, roger that, copy, copy that, (do you|how) (copy|read), over and out, wilco, come in, be advised, acknowledge, break break,
    this is (base|control|command|dispatch|ops|hq), (base|control|command|dispatch|ops) here, new (task|tasking|orders|mission|job),
    (do not|do n't|dont) miss (any|one|anything|anyone), off you go, get (moving|going), move out, see to it, that 's (all|it), that is all,
    and stop, then stop, (until|till) (further notice|(i say|we say|told|i tell you) (so|otherwise|stop|to stop|)),
    (for|await) (further|) (orders|instructions), for now, parked, sitting, lying, stored, coloured, colored, available, free,
    directly, straight, all the way, along, ahead, whatever (you do|happens), at all (costs|times), no matter what, sorry, guys, buddy,
    mate, folks out, like, as, thing, job, mission, question, results, result, findings, in person, up close, of any kind, for sure, a bit,
    when you 're ready, one more thing, by the way, btw, also note, be careful, careful, slowly, safely, at least, either way, regardless,
    (split|divide) (it|them|the work|) (up|between you|between them), spread out, fan out, yet, so far, mayday, on (the map|hand|file|record), in stock, tight, search and rescue, quick (one|question), (sign|signs|trace|evidence) of, (does not|does n't|doesnt) matter which (one|), any (one|) will do,
    (yard|site|campus|safety|security|routine|lock up) (check|round), (stop|drop) (what you 're doing|what you are doing|everything) (and|), inventory time, stranded, trapped, wandering, (hanging|lying|walking|wandering) around, (split|splitting) up, (fast|quick|quickly|soon) as (you can|possible), yes or no, upstairs, downstairs, total, maybe, probably, perhaps, for this one, this time, point, coordinates, coords, waypoint, task list, present, at the moment, and all,
    (two|three|a few|a couple of|couple of) (jobs|things|tasks|questions|requests), (quick|small|easy|last|next|another) (job|task|request), last one for (today|tonight),
    (closing|opening|morning|evening|night|final) (round|rounds|check|checks), (stocktake|audit|inspection) time, (morning|afternoon|evening) (all|team|everyone|folks),
    (good|nice|great) (work|job) (so far|) (team|everyone|all|), well done, sorry to (bother|trouble|disturb) you, when you (have|get) a (sec|second|minute|moment|chance),
    (if|when) you 've got a (sec|second|minute|moment), do me a (favour|favor) (and|), any chance, out of (curiosity|interest), (just|) to be (safe|sure), just in case,
    nothing (else|more|further) (is|) (needed|required|to do), no (further|) action (needed|required|), leave it at that, if you have to choose, if so do it,
    on (my|our) map, (that|which) (is|are) (n't|not) on (my|our|the) map, between (them|you|yourselves), with (him|her), no hurry, take your time, for the time being,
    make it (quick|fast|snappy), (i|we) (do n't|dont) (care|mind) (who|which one) (goes|does it), (another|some other|a different) (way|route), out of the way, one more, preferably, ideally,
    (in|) (whatever|whichever) order (is (fastest|quickest|easiest|best)|suits|you like|you want)

# No detector can look for these, so they are asked about. Any other noun or adjective may be sought.
vague: >-
  abnormality, activity, alternative, answer, anomaly, area, cause, chance, change, clue, cover, culprit, damage, danger, detour, difference,
  direction, distance, error, evidence, explanation, failure, fault, hazard, help, info, information, issue, item, kind, lead, loss, means,
  movement, noise, number, object, obstacle, odor, odour, option, origin, problem, reason, rest, risk, shortcut, site, situation, solution, sort, sound,
  source, space, target, threat, time, trouble, type, work, position, return, look, check, report, picture, photo, image, view, break, count,
  building, corner, end, entrance, exit, floor, inch, room, section, sector, side, north, south, east, west, northern, southern, eastern, western,
  runner, jogger, swimmer, cyclist, toddler, lady, patient, visitor, tourist, occupant, passenger, teenager, adult, stranger, suspect,
  possible, likely, suspicious, unusual, strange, odd, weird, wrong, obvious, visible, single, same, different, main, usual, whole, various, several, additional

# What follows one of these verbs is where to search, not what for.
take_a_place: search, comb, try, tries

# Whole replies to a question, without their punctuation.
replies:
  'yes': >-
    y, yes, yeah, yep, yup, ok, okay, sure, correct, right, exactly, affirmative, roger, fine, confirm, confirmed,
    (that is|thats|that s) (right|correct|it|fine|what i meant), go (ahead|on), do (it|that), sounds (good|right),
    proceed, good, i did, aye, absolutely, of course, please do, carry on, that will do, (start|go) now, now, no (time|) (limit|deadline), no rush, asap, as soon as possible
  'no': n, no, nope, nah, negative, wrong, not (that|really|quite), no need
  skip: >-
    (skip|ignore|drop|forget|disregard|omit) (that|it|this) (part|bit|word|), skip, ignore, leave (it|that) out,
    (it|that) (does not|doesn t) matter, (that s|that is|that was|it s|it is|) (background|context)
  withdraw: >-
    never mind (that|it|), nevermind, nvm, (cancel|scratch|belay|withdraw|undo) (that|it|my last|),
    forget (about|) it, disregard (my last|)
  stop: (all|) stop (now|everything|it|the mission|), abort (mission|the mission|), halt, quit, cancel (everything|the mission)
  any: >-
    (any|either|whichever) (one|of them|) (will do|is fine|), (you|) (pick|choose) (one|), anyone,
    (it|i|) (does not|doesn t|don t) (matter|care) (which|)
  all: (check|do|) (both|all|each|every) (of them|one|), them (all|both), all (two|three|four) (of them|)
