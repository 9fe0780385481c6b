"""supabase-js, and the TypeScript that docs/front-ends.md gives to an Expo app."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests import desk
from tests.browser.member import FEES, ask, choose
from tests.programs import missing, system_program

ROOT = Path(__file__).parents[2]
TSC = [ROOT / "node_modules/.bin/tsc", "--strict", "--target", "es2022", "--module", "es2022", "--types", ""]


@pytest.fixture(scope="module", autouse=True)
def packages():
    system_program("node")
    if not TSC[0].exists():
        missing("TypeScript is not installed. Run `npm install`.")


async def node(script, **constants):
    """Runs a module, and returns the JSON that it prints."""
    source = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items()) + script
    process = await asyncio.create_subprocess_exec(
        "node", "--input-type=module", stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT
    )
    output, _ = await process.communicate(source.encode())
    assert process.returncode == 0
    return json.loads(output)


def compile_typescript(file):
    done = subprocess.run([*TSC, file.name], cwd=file.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The address of the compiled example."""
    folder = tmp_path_factory.mktemp("expo")
    (folder / "package.json").write_text('{"type": "module"}')
    compile_typescript(Path(shutil.copy(ROOT / "docs/examples/helpdesk.ts", folder)))
    return folder / "helpdesk.js"


async def test_the_supabase_client_calls_the_desk_as_it_would_an_edge_function(site, articles, free):
    reply, status = await node(
        """import { createClient } from "@supabase/supabase-js";
        // Node 20 has no WebSocket, which only the realtime client needs.
        const options = { accessToken: async () => token, realtime: { transport: class {} } };
        const { functions } = createClient(site, "the-anon-key", options);
        const { data: { conversation_id } } = await functions.invoke("chat/start");
        const { data } = await functions.invoke("chat/message", { body: { conversation_id, message } });
        const { error } = await functions.invoke("chat/escalate", { body: { conversation_id } });
        console.log(JSON.stringify([data, error.context.status]));""",
        site=site,
        token=free.token,
        message=FEES,
    )
    assert (reply["sources"][0]["id"], reply["remaining_messages"], status) == ("fees", 4, 403)


async def test_the_typed_calls_work_and_their_types_fit_the_replies(site, example, articles, paid):
    results = await node(
        """const { helpDesk } = await import(example);
        const desk = helpDesk(site, async ({ expired }) => tokens[Number(expired)]);
        const Started = await desk.start("en");
        const id = Started.conversation_id;
        const Reply = await desk.send(id, message, "key-1");
        const again = await desk.send(id, message, "key-1");
        const none = await desk.choose(id, { id: "none", label: "None" }, "key-2").catch(({ body }) => body);
        const Escalated = await desk.escalate(id, "I paid twice.");
        const refusal = await desk.escalate(id).catch((error) => [error.status, error.body.error.code]);
        const read = { Conversation: await desk.read(id), RateLimit: await desk.rateLimit() };
        console.log(JSON.stringify({ Started, Reply, Escalated, ...read, again, refusal, none }));""",
        site=site,
        example=example.as_uri(),
        tokens=[desk.token(paid.id, exp=1), paid.token],
        message=FEES,
    )
    assert results.pop("again")["message_id"] == results["Reply"]["message_id"]
    assert results.pop("none")["error"]["code"] == "unknown_choice"
    assert results.pop("refusal") == [409, "already_escalated"]
    assert results["RateLimit"]["used"] == 1

    checks = example.with_name("checks.ts")
    lines = [
        f"(<T extends desk.{name}>(reply: T) => reply)({json.dumps(value)});"
        for name, value in results.items()
    ]
    checks.write_text("\n".join(['import * as desk from "./helpdesk.js";', *lines]))
    await asyncio.to_thread(compile_typescript, checks)


async def test_a_webview_hands_over_the_token_renews_it_and_is_given_files(
    visit, site, example, articles, free
):
    page = await visit(None)
    files = asyncio.Queue()

    async def script_for(url, data):
        return await node(
            """const { tokenScript } = await import(example);
            const getToken = async ({ expired }) => tokens[Number(expired)];
            console.log(JSON.stringify(await tokenScript(site, event, getToken)));""",
            example=example.as_uri(),
            site=site,
            event={"url": url, "data": data},
            tokens=[desk.token(free.id, exp=1), free.token],
        )

    async def on_message(data):
        message = json.loads(data)
        if message["type"] == "helpdesk:file":
            files.put_nowait(message["detail"])
        elif script := await script_for(page.url, data):
            await page.evaluate(script)

    await page.expose_function("toApp", on_message)
    await page.add_init_script("window.ReactNativeWebView = { postMessage: (data) => void toApp(data) }")
    await page.goto("/")
    await expect(await ask(page, FEES)).to_contain_text("₹500")
    assert await free.used() == 1
    await choose(page, "Save as a text file")
    assert (await asyncio.wait_for(files.get(), 15))["name"].endswith(".txt")
    assert await script_for(f"{site}.example.org/", '{"type": "helpdesk:token-needed", "detail": {}}') is None
