"""A photo or a scanned PDF as one JPEG a page."""

from io import BytesIO

from shared.core.errors import Invalid, Problem

PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".heic", ".avif")
MAX_PAGES = 20
_SIDE = 1600  # In pixels. Photos are scaled down to this size anyway.


def of_photo(data: bytes) -> list[bytes]:
    """Upright, and without the place where it was taken."""
    from shared.features.civic.photos.sanitiser import clean

    try:
        return [clean(data).jpeg]
    except Problem:
        raise Invalid(
            "The picture is damaged, too large, or of a kind that cannot be read. "
            "Save it as JPEG or PNG, or take a screenshot of it, and import that."
        ) from None


def of_pdf(data: bytes) -> list[bytes]:
    """Empty if the PDF cannot be opened."""
    import pypdfium2 as pdfium

    from functions.ingest.importing.pdf import PDFIUM

    pages = []
    try:
        with PDFIUM, pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise Invalid(f"A scan is read only if it has at most {MAX_PAGES} pages.")
            for page in document:
                drawn = BytesIO()
                bitmap = page.render(scale=_SIDE / max(page.get_size()))
                bitmap.to_pil().save(drawn, "PNG", compress_level=1)
                bitmap.close()
                page.close()
                pages.append(drawn.getvalue())
    except pdfium.PdfiumError:
        return []
    return [jpeg for page in pages for jpeg in of_photo(page)]
