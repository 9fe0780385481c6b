"""An e-mail's text under the desk's logo and name, as HTML. All of the text is escaped."""

from html import escape

from shared.core import palette
from shared.services import Services

# Mail programs ignore style sheets. With no colours for the text, it follows their theme.
_PAGE = """\
<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<div style="max-width:560px;font:16px/1.45 -apple-system,'Segoe UI',Roboto,sans-serif;overflow-wrap:anywhere">
<div style="padding:12px 16px;border-radius:12px;background:{accent};color:{on_accent}">{logo}\
<b style="vertical-align:middle">{name}</b></div>
<p style="padding:0 16px">{text}</p></div>"""
_LOGO = '<img src="{}" alt="" width="40" height="40" style="margin-right:12px;vertical-align:middle">'


def around(services: Services, text: str) -> str:
    desk, site = services.desk, services.settings.helpdesk_url.rstrip("/")
    return _PAGE.format(
        **vars(palette.of(desk.colour).light),
        # Mail programs show no SVG, which the usual logo is.
        logo=_LOGO.format(escape(f"{site}/logo?{desk.logo}")) if site and desk.logo else "",
        name=escape(desk.name),
        text="<br>\n".join(_line(line, site) for line in text.splitlines()),
    )


def _line(line: str, site: str) -> str:
    """Only the desk's own link becomes one. It stands alone, while a member's lines begin with a mark."""
    if site and line.startswith(f"{site}/") and " " not in line:
        return f'<a href="{escape(line)}">{escape(line)}</a>'
    return escape(line)
