from infra.doctor import desk


async def test_a_language_with_no_urgent_rules_is_a_fault(services):
    services.desk = services.desk.model_copy(update={"languages": ["en", "lus", "de"]})
    [finding] = [each async for each in desk.check(services) if "emergency that is written" in str(each)]
    assert "wording/de.toml" in str(finding)
