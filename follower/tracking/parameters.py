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
TALK_FRAMES = 100.0
LIKELY = 0.1  # a start this likely costs a hypothesis nothing
NEAR_SEGMENTS = 48
FAINTEST_SPAWN = 1e-7  # of the weight that is shared out
WORTH_SPAWNING = 100.0  # times the beam's floor
FAR_TEMPO_BARS = 24.0  # the distance at which the tempo's variance has doubled
OTHER_KEYS, OTHER_KEYS_KNOWN = 0.1, 0.002  # the chance of another key: at first, and once one was followed
DOUBTED = 1e-6  # what is left of a hypothesis when the player points elsewhere
LONGEST_WAIT = 3.0 * FRAMES_PER_SECOND
FORGIVING = 0.98  # what each sure frame leaves of the time that music went unexplained
HURRY = 1.3  # how much faster than expected the player may go on while the place is in doubt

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
GRACE_FRAMES = 10  # of doubt before the state changes
SURELY_PLAYING = 0.01  # the weight of a stop, below which the state is `searching`


class Parameters(NamedTuple):
    # Timing, in natural logs of duration.
    spread: float = 0.125
    jitter: float = 1.1  # frames
    wide_tails: float = 0.4
    free_spread: float = 0.6  # under a fermata
    free_stretch: float = 0.45
    drift: float = 0.01  # variance that the tempo gains in a second
    surprise: float = 0.0015  # variance that it gains from an onset far out of time
    first_variance: float = 0.3  # at the start and at a new section
    restart_variance: float = 0.08
    pull: float = 0.2  # towards the settled tempo, in a second
    stretch: float = 1.0  # 0 keeps the reference at the first guess of its tempo
    skip: float = 0.012  # the chance that a segment is left out

    # Stops and restarts.
    stop_rate: float = 0.01  # for each frame that a hypothesis is overdue
    stop_far: float = 0.2  # the chance of going on from anywhere, after a stop
    stop_near: float = 0.5  # and from some bars away
    lost_rate: float = 1e-6  # for each frame
    lost_far: float = 0.01
    lost_near: float = 0.2
    return_rate: float = 0.05  # for each onset while lost
    jump_frames: float = 120.0  # the pause after which a player is half as free to jump as ever
    jump_toll: float = 0.03  # nats a frame, so that of two equal passages the one that plays on comes to win
    one_hand: float = 0.03  # the chance that it is taken up alone
    spawn_from: float = 2.5  # strength of an onset at which hypotheses are spawned
    beam: float = 3e-7  # of the best hypothesis's weight
    crowded: float = 1000.0  # hypotheses, beyond which the beam narrows

    # Being sure.
    lag: float = 100.0  # frames of hindsight; 0 switches smoothing off
    sure_ratio: float = 10.0  # nats by which a hypothesis must have beaten the background
    most_ratio: float = 40.0
    surprise_cost: float = 2.5  # more nats for each nat by which its start was unlikely
    suspicion: float = 0.06  # more nats for each frame of music that went unexplained before it
    most_suspicion: float = 25.0
    forgetting: float = 0.002  # of those frames, in each frame of silence
    sure_share: float = 0.93  # of the weight of all that is playing
    sure_bars: float = 1.6  # within which that share must lie
    sure_frames: float = 6.0  # for which it must have lain there
    quantile: float = 0.4  # the weight that must have entered a segment for it to lead
    haste: float = 0.9  # spreads by which the place leads the expected one

    # Having heard an onset.
    heard_share: float = 0.65  # of a perfect match
    heard_at_once: float = 0.9  # the same in the first frame that is tested
    heard_nats: float = 3.5  # the least match
    rival_share: float = 0.95  # of the match of each downbeat before it
    vamp_bars: float = 4.0  # as far back as those are tried
