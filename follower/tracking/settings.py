"""The tracker's constants. One set serves every case; benchmarks vary them to see what each is worth."""

from typing import NamedTuple


class Settings(NamedTuple):
    # Cost: nats for each frame, as multiples of the network's log likelihood ratios.
    onset_weights: tuple[float, ...] = (0.3, 0.3, 0.22, 0.06, 0.015)  # by age of the onset
    held_weight: float = 0.06
    held_fade: float = 30.0  # frames
    extra_weight: float = 1.2  # the most that an ornament earns, against other music
    missing_onset: float = -2.0  # the most that one absent note can count against a path
    missing_held: float = -2.0
    clearest: float = 6.5  # the most that one note can count for it
    entry_cost: float = 0.0
    ringing: float = 1.2
    ringing_held: float = 0.5
    ringing_frames: float = 50.0
    held_offset: float = 0.0
    onset_offset: float = 0.0
    other_music: float = 0.55  # the share of a perfect match that any music is expected to reach
    other_held: float = 0.55

    # Timing, in natural logs of duration.
    spread: float = 0.13
    jitter: float = 1.1  # frames
    wide_tails: float = 0.4
    free_spread: float = 0.6  # under a fermata
    free_stretch: float = 0.45
    drift: float = 0.012  # variance that the tempo gains in a second
    surprise: float = 0.002  # variance that it gains from an onset far out of time
    first_doubt: float = 0.3  # variance at the start and at a new section
    restart_doubt: float = 0.08
    pull: float = 0.15  # towards the settled tempo, in a second
    stretch: float = 1.0  # 0 keeps the reference at the first guess of its tempo
    skip: float = 0.01

    # Stops and restarts.
    stop_rate: float = 0.02  # for each frame that a path is overdue
    stray_rate: float = 1e-6  # for each frame
    return_rate: float = 0.05  # for each onset while astray
    stray_far: float = 0.01
    stop_far: float = 0.15
    stop_near: float = 0.5
    stray_near: float = 0.2
    leap_frames: float = 120.0  # the pause after which a player is as free as ever to leap
    leap_toll: float = 0.03  # nats a frame, so that of two twins the one that plays on comes to win
    one_hand: float = 0.03  # the chance that it is taken up alone
    offer_from: float = 2.5  # strength of an onset at which new paths are offered
    beam: float = 1e-7
    most_paths: float = 1000.0

    # Belief.
    lag: float = 100.0  # frames of hindsight; 0 switches smoothing off
    sure_run: float = 12.0  # nats by which a path must have beaten other music
    longest_run: float = 40.0
    surprise_cost: float = 2.5  # more nats for each nat by which its start was unlikely
    sure_share: float = 0.95  # of the weight of all that is playing
    sure_bars: float = 1.6  # within which that share must lie
    sure_frames: float = 10.0
    quantile: float = 0.5
    haste: float = 0.8  # spreads by which the position shown leads the expected one
