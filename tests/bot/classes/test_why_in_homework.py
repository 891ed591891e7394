async def test_why_is_off_for_a_challenges_points_however_they_were_reached(room):
    await room.do("/homework assign challenge friday", "@Ann", "/homework open 1")
    mine = (await room.do("[>/homework-points]")).results
    await room.do("/train 1")
    await room.refused("/why", "steps.check")

    typed = f"/dataset {mine['dataset']} points:61 noise:0.36 sample:{mine['sample']}"
    for who in ("@Ann", "@Bo"):
        await room.do(who, "#overfitting", typed, "/train 1")
        await room.refused("/why", "steps.check")
    assert (await room.do("/dataset moons", "/train 1", "/why")).results["trials"]

    await room.do("@teacher", "/homework withdraw 1", "@Ann")
    assert (await room.do("/why")).results["trials"]


async def test_a_run_off_the_script_offers_why(room):
    await room.do("@Ann", "/lr 0.00001", "/train 20")
    assert (await room.do("[>/why]")).results["advice"] == ["/lr 0.01", "/train 20"]
    assert (await room.do("[/lr 0.01]", "[/train 20]")).results["lr"] == 0.01


async def test_a_diverged_run_offers_why_unless_it_is_graded(room):
    diverge = ("/optimizer sgd", "/activation linear", "/lr 100", "/train 20")
    assert (await room.do("@Ann", *diverge)).results["diverged"]
    reply = await room.do("[>/why]")
    assert reply.results["advice"] and "your own settings diverge" in reply.text
    assert "diverged" not in reply.files[0].alt

    await room.do("@teacher", "/homework assign challenge friday", "@Ann", "/homework open 1")
    reply = await room.do("[>/homework-points]", *diverge)
    assert reply.results["diverged"]
    assert "/why" not in [button.line for button in reply.buttons]
