"""The page of a further PDF of a piece, such as another player's part."""

from follower.events import LookAt, Piece, Submit
from follower.pages.maps.pdf_pages import PdfPages
from follower.pages.page_state import PageState


class OtherPdf(PageState):
    """The stands that show this PDF share its page. A turn by hand tells the tracker where to look."""

    def __init__(self, piece: Piece, pages: PdfPages, submit: Submit) -> None:
        super().__init__(piece.score, pages, piece.lead)
        self._submit = submit
        self.open_at(piece.start or 1)

    def turn(self, by: int, width: int) -> None:
        if bars := self.turn_to(self._pages.turned(self.page, by, width)):
            self._submit(LookAt(bars))
