"""The page of a further PDF of a piece, such as another player's part."""

from collections.abc import Callable

from follower.events import LookAt, Piece, Submit
from follower.pages.maps.pdf_pages import PdfPages
from follower.pages.page_state import PageState
from follower.pages.pedal import Pedal
from follower.position import Position


class OtherPdf(PageState):
    """The stands that show this PDF share its page. A turn by hand tells the tracker where to look."""

    def __init__(self, piece: Piece, pages: PdfPages, submit: Submit, turned: Callable[[int], None]) -> None:
        """`turned` is called with the page after each turn by hand on a stand."""
        super().__init__(piece.score, pages, piece.lead)
        self._submit, self._turned = submit, turned
        self._pedal = Pedal()
        self.open_at(piece.start or 1)

    def update(self, position: Position) -> int:
        if (previous := self.page) != super().update(position):
            self._pedal.note_turn(self.page - previous, position.time)
        return self.page

    def step(self, by: int, time: float) -> None:
        """A turn by hand for every stand."""
        if not self._pedal.is_same_turn(by, time):
            self.turn_to(self.page + by)

    def turn(self, by: int, width: int) -> None:
        if bars := self.turn_to(self._pages.turned(self.page, by, width)):
            self._submit(LookAt(bars))
        self._turned(self.page)
