import json
import re

from infra.deploy import plan, vercel
from infra.routes import ROUTES
from shared.core.settings import Settings
from shared.http import routing
from tests.infra.running import ROOT

SHIPPED = json.loads(vercel.FILE.read_bytes())


def test_the_file_is_made_from_the_route_table():
    assert vercel.configuration(SHIPPED["regions"]) == SHIPPED, "Run `python -m infra.deploy.vercel`."


def test_every_path_reaches_the_function_that_has_its_route():
    for route in ROUTES:
        path = re.sub(r"\{.*?\}", "a%2Fb", route.full_path)
        rewrite = next(each for each in SHIPPED["rewrites"] if re.fullmatch(each["source"], path))
        assert rewrite["destination"] == f"/functions/{route.function}/main.py", path
        assert routing.at_path(ROUTES, {"raw_path": path.encode()})[0][0].function == route.function


def test_it_fits_the_free_plan():
    assert sorted(file.parent.name for file in ROOT.glob("functions/*/main.py")) == plan.FUNCTIONS
    assert len(plan.FUNCTIONS) <= 12
    assert all(re.fullmatch(r"\d+ \d+ \* \* \*", cron["schedule"]) for cron in SHIPPED["crons"])
    assert max(map(plan.seconds, plan.FUNCTIONS)) <= 300


def test_no_function_needs_a_folder_that_vercel_leaves_out():
    assert not [path for package in ("functions", "shared") for path in (ROOT / package).rglob("public")]


def test_every_setting_is_in_the_manual():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("deploying.md", "whatsapp.md"))
    assert [name for name in map(str.upper, Settings.model_fields) if f"`{name}`" not in manual] == []
