"""The tracker's constants. One set serves every case; benchmarks vary `Parameters`."""

from typing import NamedTuple

from follower.position import FRAMES_PER_SECOND

# Sizes of the arrays.
MOST_HYPOTHESES = 8192
NODES_A_FRAME = 1024
SPARE_FRAMES = 28  # nodes must outlive the lag, until the next smoothing
MOST_SETTLED = 4096
PARENTS = 3  # kept for each node

# The forward pass.
STOP_FRAMES = 25  # a shorter silence is not a stop
OVERDUE = 2.0  # spreads after which a hypothesis begins to count as stopped
LEAP_BARS = 4.2  # a jump that is further than any stumble or short loop
LEAST_WEIGHT = 1e-250  # keeps weights away from underflow
LEAST_VARIANCE = 1e-4
NARROWING, WIDENING, NARROWEST = 3.0, 0.7, 0.01  # the beam's threshold, for each frame and at most
STOPPED_HEIR, LOST_HEIR = 0.01, 0.1  # the share of that state's weight which makes a node its parent

# Tempo.
USUAL_GAP_S = 0.22  # between the onsets of most music
OPENING_SEGMENTS = 40  # from which the first tempo is guessed
GUESS_MARKED, GUESS_UNMARKED = 0.25, 0.6  # how far that guess follows the note values
SHORTEST_FRAMES = 1.5
STEADY_NOISE, OUTLIER_NOISE, MOST_OUTLIER = 0.8, 0.2, 9.0  # observation noise grows with the squared error
LONGEST_STEP_S = 2.0  # a longer segment adds no more variance
PULL_REACH = 0.45  # of log tempo; further off, the tempo has really changed
WIDEST_TEMPO = 3.0
TEMPO_ONSETS, FEWEST_TEMPO_ONSETS = 20, 4  # settled ones, that give the tempo
LONGEST_WAIT_SHARE = 3.0  # of a segment's expected duration, beyond which a wait is not tempo

# Restarts.
SPAWN_GAP = 4  # frames
BACK_BARS, AHEAD_BARS = 6.0, 2.0  # how far a restart usually lies from the last sure place
FAVOURITE = 0.05  # the chance of the top of the score, and of where the last take began
USER_ANCHORED = 0.8  # the chance that a player starts where they said
ANCHORED_FAR, ANCHORED_STOP_FAR, ANCHORED_NEAR = 0.1, 0.6, 0.3  # shares of the rest
STARTS, STRAYS = 0.5, 0.2  # what an onset after a stop turns out to be; otherwise it was a noise
PATIENCE_FRAMES = 10.0 * FRAMES_PER_SECOND
IMPATIENT_FAR = 0.3  # the chance of a far place, once patience has run out
LEAST_NEAR, LEAST_ONWARD = 0.1, 0.05
ONWARD_SEGMENTS = 2
UNHEARD_SEGMENTS = 4  # at a start, which may be too soft
TALK_FRAMES = 100.0
LIKELY = 0.1  # a start this likely costs a hypothesis nothing
NEAR_SEGMENTS = 48
FAINTEST_SPAWN = 1e-7  # of the weight that is shared out
WORTH_SPAWNING = 100.0  # times the beam's floor
FAR_TEMPO_BARS = 24.0  # the distance at which the tempo's variance has doubled
OTHER_KEYS, OTHER_KEYS_KNOWN = 0.1, 0.002  # the chance of another key: at first, and once one was followed
NEAR_KEYS, LOOSE_KEYS = 7, 9  # semitones
OCTAVE_KEY, NEAR_KEY, FAR_KEY = 0.3, 0.07, 0.02  # the share of each other key
SCANNED_CHANCE = 0.04  # a scoring this likely is looked for everywhere at each onset
DOUBTED = 1e-6  # what is left of a hypothesis when the player points elsewhere
LONGEST_WAIT = 3.0 * FRAMES_PER_SECOND
FORGIVING = 0.98  # what each sure frame leaves of the time that music went unexplained
HURRY = 1.3  # how much faster than expected the player may go on while the place is in doubt

FOREIGN_FORGETTING, FOREIGN_FORGIVING = 0.002, 0.99
LONG_STRETCH, LASTING = 200.0, 0.5  # frames of other music, and the share of more that outlasts a pause
PITCHED_STEP, SILENT, PITCHED = 0.07, 1.5, 2.5
NO_LONGER_LOOSE = 0.15  # looseness
OWN_LEVEL_STEP, LOST_LEVEL_STEP = 0.02, 0.04  # for each onset
NEIGHBOUR_SHARE = 0.9  # of the unexplained music that is forgotten when the player comes in over it

# Practice.
FOLLOWED_FRAMES = 512  # for which the followed segment is remembered
AT_END = 0.2  # the nearness to a loop's end from which a return is expected
BESIDE_START = 2  # segments
LOOPS = 8  # starts of takes that are remembered
FERMATA_LENGTHS, FERMATA_FRAMES = 2.0, 100.0
AWAITED_FRAMES = 15  # after an onset, for which the place stays at the start of the loop
LONGEST_LOOP_BARS = 10.0
SKIPPED_REST_BARS = 0.9
ALONE = 0.25  # looseness below which a halt may be the end of a loop
MOST_HABIT = 3  # returns
OVERRUN_BARS = 2.0  # how far past a loop's end the tracker may run,
ALIKE = 0.7  # if the bar there begins this much like the loop
SAME_START_BEATS = 1.5
STUMBLE_BARS = 0.9  # going back by less is a stumble
NEW_LOOP_BARS = 4.2
PRACTICE_FRAMES = 90.0 * FRAMES_PER_SECOND  # over which the last break is forgotten
PERFORMING = 0.1  # what is left of it when the playing counts as a performance again

# Smoothing.
SMOOTHINGS_A_LAG = 10
SETTLED_NEAR = 6  # frames, or segments, within which two onsets count as neighbours
NEGLIGIBLE = 1e-5
JUMP_FROM_BARS, JUMP_TO_BARS, SKIPPED_BARS = 1.5, 2.0, 4.0  # slack in telling a jump from a restart

# The leading place, and how it is read.
SHORT_OF = 0.01  # quarters by which the position waits before the next segment
FAINT = 1e-4
LOYALTY = 2.0  # a rival must be this many times as likely as the leading place
SHOWN, FOLLOWED = 0.2, 0.4  # confidence
FAR_BARS = 12.0
TRIAL_SHARE, LONGEST_TRIAL = 0.6, 5.0 * FRAMES_PER_SECOND  # of the time that music went unexplained
FOLLOWED_LOOSELY = 5.0  # nats, since other music matches loosely for a while
GRACE_FRAMES = 10  # of doubt before the state changes
SURELY_PLAYING = 0.01  # the weight of a stop, below which the state is `searching`


class Parameters(NamedTuple):
    # Timing, in natural logs of duration.
    spread: float = 0.125
    jitter: float = 1.1  # frames
    wide_tails: float = 0.4
    free_spread: float = 0.6  # under a fermata
    free_stretch: float = 0.45
    pulse_spread: float = 0.05  # for a beat of a long rest, while others play
    rest_spread: float = 0.25  # and in silence
    drift: float = 0.01  # variance that the tempo gains in a second
    loose_drift: float = 0.007  # in an ensemble
    pulse_drift: float = 0.001  # and in its long rests
    surprise: float = 0.0015  # variance that it gains from an onset far out of time
    first_variance: float = 0.3  # at the start and at a new section
    restart_variance: float = 0.08
    pull: float = 0.2  # towards the settled tempo, in a second
    stretch: float = 1.0  # 0 keeps the reference at the first guess of its tempo
    skip: float = 0.012  # the chance that a segment is left out

    # The beam, and the onsets at which it gains hypotheses.
    beam: float = 3e-7  # of the best hypothesis's weight
    steady_beam: float = 1e-5  # the same while a performance is followed surely and in time
    crowded: float = 2000.0  # hypotheses, beyond which the beam narrows
    spawn_from: float = 1.4  # the strength of a clear onset
    soft_rise: float = 0.45  # a held pitch that rises by this much is a soft onset,
    soft_pitched: float = 2.5  # if held notes are this evident, which talk is not,
    soft_gap: float = 20.0  # and the last onset lies this many frames back,
    soft_after: float = 100.0  # and the last clear one this many, unless an ensemble is playing

    # Stops and restarts.
    stop_rate: float = 0.014  # for each frame that a hypothesis is overdue
    stop_far: float = 0.2  # the chance of going on from anywhere, after a stop
    stop_near: float = 0.5  # and from some bars away
    first_ahead: float = 8.0  # bars by which a start usually lies beyond the top, or where the player said
    unheard_start: float = 0.05  # the share of that start for each of the next notes
    lost_rate: float = 1e-6  # for each frame
    loose_lost_rate: float = 1e-7
    lost_far: float = 0.01
    lost_near: float = 0.2
    return_rate: float = 0.05  # for each onset while lost
    jump_frames: float = 120.0  # the pause after which a player is half as free to jump as ever
    jump_toll: float = 0.04  # nats a frame, so that of two equal passages the one that plays on comes to win
    stumble_toll: float = 0.02  # in its place, for a jump of a bar or so
    far_toll: float = 0.15  # more, in performance, far from a line that plays on and explains the music
    onward_weight: float = 1e-3  # the least weight of such a line
    silence_toll: float = 0.1  # nats a frame of silence, for a hypothesis that has not beaten the background
    faint_db: float = 2.5  # unexplained music this far below the player's is from next door
    louder_db: float = 4.5  # and an onset this far above that is the player coming in

    # Who is playing.
    first_group: float = 0.2  # the chance that some of the staves begin alone
    other_group: float = 0.06  # and that others take the music up later
    other_octave: float = 0.01
    first_loose: float = 0.1  # the chance that more sounds than is written: at first, at least and at most
    least_loose: float = 0.002
    most_loose: float = 0.9
    loosening: float = 0.003  # its step in each sure frame that is matched loosely
    tightening: float = 0.001  # and exactly
    to_loose: float = 6e-4  # the chance of changing to loose matching at a segment, times that chance
    to_exact: float = 0.002

    # Halts, in frames by which an onset is overdue.
    faint_onset: float = 1.2  # the least strength, and the least rise, that count as playing on
    faint_rise: float = 0.7
    halt_share: float = 0.3  # of the expected duration, that is allowed on top
    halt_frames: float = 5.0  # after which a stumble is likely
    loop_halt: float = 3.0  # after which the player has broken off: at the end of a loop,
    practice_halt: float = 50.0  # elsewhere in a session with loops,
    concert_halt: float = 190.0  # and in any other
    least_halt: float = 12.0  # frames since the last onset
    halt_held: float = 4.5  # the evidence of held notes, above which the end of a loop is no quicker a halt
    halt_db: float = 8.0  # by which the sound must have died away

    # Going back, with chances for each frame of an onset.
    loop_memory: float = 0.75  # what each take leaves of the counts of earlier ones
    loop_doubt: float = 0.7  # the count that is kept for a start not yet seen
    twin_frames: float = 100.0  # two lines that began this close together may be one take in equal passages
    beside_start: float = 0.1  # the share of a known start for each note next to it
    stop_loop: float = 0.3  # to a known start: after a stop,
    lost_loop: float = 0.03  # while lost,
    halt_loop: float = 0.8  # after a halt at the end of its loop,
    flow_loop: float = 0.02  # and there without a halt
    end_bars: float = 0.7  # how near a loop's end that is
    end_early: float = 0.3  # and how far before it, for a halt
    off_end: float = 0.1  # the share of those chances anywhere else
    older_loop: float = 0.2  # and for another loop than the present one
    loop_habit: float = 4.0  # the times more that each return so far adds after a halt at the end
    halt_start: float = 0.1  # to any known start, after any halt
    first_loop: float = 0.3  # the share of `stop_loop` for a player who has never gone back
    halt_stumble: float = 0.15  # by a beat or two: after a halt,
    flow_stumble: float = 0.0001  # and without one
    first_stumble: float = 0.002  # the share of those for a player who has never gone back
    loop_stumble: float = 0.5  # what a player who loops counts in stumbles
    stumble_beats: float = 2.0
    new_loop: float = 0.14  # the share for each downbeat close by
    skip_rest: float = 0.05  # to the entry after a rest
    ensemble_power: float = 4.0  # how steeply those chances fall with looseness
    likely_return: float = 0.01  # a return this likely starts with a ratio of 0
    return_credit: float = 5.0  # the most nats above and below that
    return_debt: float = 12.0
    stumble_debt: float = 15.0  # below the leader's ratio, for a return close to it

    # Scales and arpeggios.
    exercise_step: float = 0.4  # of their share, for each onset
    exercise_ratio: float = 12.0  # times that share, the nats more that a new line needs to be sure
    exercise_doubt: float = 1.0  # times that share, the part of its ratio that it does not earn
    exercise_proof: float = 0.05  # the least that it does earn, so that a study is found in the end
    exercise_pause: float = 100.0  # frames of silence that make a pause; near places are then doubted too

    # Being sure.
    lag: float = 100.0  # frames of hindsight; 0 switches smoothing off
    shown_ratio: float = -7.0  # the least ratio of a place that is shown, before music has gone unexplained
    sure_ratio: float = 10.0  # nats by which a hypothesis must have beaten the background
    loose_ratio: float = 12.0  # more, for a new one that is loose
    group_ratio: float = 7.0  # and for one that changes the group
    proven_ratio: float = 25.0  # at which a place is kept and learned, though an equal passage is its rival
    most_ratio: float = 40.0
    surprise_cost: float = 2.0  # more nats for each nat by which its start was unlikely
    onward_credit: float = 8.0  # nats that it starts with, if it goes on from a place that was just now sure
    suspicion: float = 0.06  # more nats for each frame of music that went unexplained before it
    most_suspicion: float = 25.0
    loose_suspicion: float = 0.05
    most_loose_suspicion: float = 120.0
    lingering: float = 0.03  # nats more for each such frame, whenever that line began
    most_lingering: float = 15.0
    unproven: float = 5.0  # the ratio below which a loose hypothesis explains nothing
    loose_toll: float = 0.3  # nats off its ratio for each onset
    forgetting: float = 0.002  # of the unexplained frames, in each frame of silence
    sure_share: float = 0.93  # of the weight of all that is playing
    far_share: float = 0.98  # after a far jump, where one wrong note must not choose among equal passages
    sure_bars: float = 1.6  # within which that share must lie
    loose_sure_frames: float = 100.0  # or this much time, in an ensemble
    sure_frames: float = 6.0  # for which it must have lain there
    flow_trial: float = 75.0  # frames that a jump in mid-flow must last
    far_trial: float = 110.0  # and a far one
    quantile: float = 0.48  # the weight that must have entered a segment for it to lead
    haste: float = 0.9  # spreads by which the place leads the expected one

    # Having heard an onset.
    heard_share: float = 0.65  # of a perfect match
    heard_at_once: float = 0.9  # the same in the first frame that is tested
    heard_nats: float = 4.0  # the least match
    heard_loosely: float = 1.2
    rival_share: float = 0.95  # of the match of each downbeat before it
    late_rival_share: float = 1.15  # the same in later frames, whose evidence is flatter
    vamp_bars: float = 4.0  # as far back as those are tried
