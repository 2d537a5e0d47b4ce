"""The tracker's constants. One set serves every case; benchmarks vary them to see what each is worth."""

from typing import NamedTuple


class Settings(NamedTuple):
    # Cost. The network's log likelihood ratios are weighted down, since frames are far from independent.
    onset_weights: tuple[float, ...] = (0.35, 0.35, 0.24, 0.06, 0.015)  # by age of the onset
    held_weight: float = 0.06
    held_fade: float = 30.0  # frames into an event at which that weight has halved
    extra_weight: float = 1.2  # the most that an ornament earns, against other music
    missing_onset: float = -1.5  # the most that one absent note can count against a path
    missing_held: float = -2.0
    clearest: float = 7.0  # the most that one note can count for it
    recent_frames: float = 50.0  # over which a band's usual evidence is learned
    ringing: float = 1.5  # taken off the onsets of a pitch that has been sounding
    ringing_held: float = 0.5
    murmur: float = 0.45  # by which an onset must stand out from the band's usual evidence
    other_music: float = 0.55  # the share of a perfect match that any music is expected to reach
    other_held: float = 0.55

    # Timing, in natural logs of duration.
    spread: float = 0.125
    jitter: float = 1.1  # frames
    wide_tails: float = 0.4
    free_spread: float = 0.6  # under a fermata
    free_stretch: float = 0.45
    drift: float = 0.01  # variance that the tempo gains in a second
    surprise: float = 0.0015  # variance that it gains from an onset far out of time
    first_doubt: float = 0.3  # variance at the start and at a new section
    restart_doubt: float = 0.08
    pull: float = 0.2  # towards the settled tempo, in a second
    stretch: float = 1.0  # 0 keeps the reference at the first guess of its tempo
    skip: float = 0.012  # the chance that an event is left out

    # Stops and restarts.
    stop_rate: float = 0.01  # for each frame that a path is overdue
    stop_far: float = 0.2  # the chance of going on from anywhere, after a stop
    stop_near: float = 0.5  # and from some bars away
    stray_rate: float = 1e-6  # for each frame
    stray_far: float = 0.01
    stray_near: float = 0.2
    return_rate: float = 0.05  # for each onset while astray
    leap_frames: float = 120.0  # the pause after which a player is half as free to leap as ever
    leap_toll: float = 0.03  # nats a frame, so that of two twins the one that plays on comes to win
    one_hand: float = 0.03  # the chance that it is taken up alone
    offer_from: float = 2.5  # strength of an onset at which new paths are offered
    beam: float = 3e-7  # of the best path's weight
    most_paths: float = 1000.0

    # Belief.
    lag: float = 100.0  # frames of hindsight; 0 switches smoothing off
    sure_run: float = 10.0  # nats by which a path must have beaten other music
    longest_run: float = 40.0
    surprise_cost: float = 2.5  # more nats for each nat by which its start was unlikely
    suspicion: float = 0.06  # more nats for each frame of music that went unexplained before it
    most_suspicion: float = 25.0
    forgetting: float = 0.002  # of those frames, in each frame of silence
    sure_share: float = 0.93  # of the weight of all that is playing
    sure_bars: float = 1.6  # within which that share must lie
    sure_frames: float = 6.0  # for which it must have lain there
    heard_share: float = 0.65  # of a perfect match, which an onset must reach to count as heard
    heard_at_once: float = 0.9  # the same in the first frame that is tested
    heard_nats: float = 3.5  # and the least match
    rival_share: float = 0.95  # of the match of each downbeat before it
    vamp_bars: float = 4.0  # as far back as those are tried
    quantile: float = 0.4  # the weight that must have entered an event for it to be shown
    haste: float = 0.9  # spreads by which the position shown leads the expected one
