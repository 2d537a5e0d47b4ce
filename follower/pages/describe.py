"""What `follower inspect` says about the pages of a PDF."""

from itertools import groupby

from follower._support.messages import counted
from follower.pages.maps.pdf_pages import PdfPages, page_list


def describe_pdf(name: str, pages: PdfPages) -> list[str]:
    """Lines that say what was read, which pages are doubtful, and where the turns come from."""
    lines = [f"{name}: {counted(pages.pdf_count, 'page')}"]
    if layout := pages.layout:
        systems = sum(len(page.systems) for page in layout.pages)
        placed = sum(bar is not None for bar in layout.bars)
        lines[0] += f", {counted(systems, 'system')}"
        if not pages.lacks_unknown:
            lines.append(f"matched: {placed} of {counted(len(layout.bars), 'bar')}")
        verdicts = sorted((page.status, page.remark, number) for number, page in enumerate(layout.pages, 1))
        for (status, remark), same in groupby(verdicts, key=lambda verdict: verdict[:2]):
            numbers = page_list([number for _, _, number in same])
            lines.append(f"{status}: {numbers}" + (f" ({remark})" if remark else ""))
    if pages.entries and not pages.guessed:
        lines.append(f"taught or typed: {page_list(sorted(pages.entries))}")
    return [*lines, pages.warning] if pages.warning else lines
