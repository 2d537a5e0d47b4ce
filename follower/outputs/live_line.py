"""The last line of a terminal, redrawn in place by rich."""

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

_BAR_WIDTH = 20


class LiveLine:
    def __init__(self) -> None:
        self._console = Console(force_terminal=True, force_interactive=True)
        self._live = Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def draw(self, words: str, fraction: float | None = None) -> None:
        """Show `words` as plain text, cut to the width, after a progress bar if there is a `fraction`."""
        line = Text(no_wrap=True, overflow="crop", end="")
        if fraction is not None:
            fraction = min(max(fraction, 0), 1)
            for segment in self._console.render(ProgressBar(1, fraction, _BAR_WIDTH)):
                line.append(segment.text, segment.style)
            line.align("left", _BAR_WIDTH)  # without colours, only the finished part is drawn
            line.append(f" {fraction:4.0%}  ")
        line.append(words)
        if not self._live.is_started:
            self._live.start()
            self._console.show_cursor()  # or Ctrl-Z and a kill would leave the shell without one
        self._live.update(line, refresh=True)

    def erase(self) -> None:
        self._live.update(Text())
        self._live.stop()
