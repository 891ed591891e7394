from tests.support.bench import Bench


def test_it_lists_the_last_ten_runs_with_what_changed(host):
    bench = Bench(host)
    assert bench.see("/history").results["runs"] == []
    losses = [bench.do(f"/seed {seed}", "/train 2").results["val_loss"] for seed in range(12)]
    reply = bench.see("/history")
    assert [run["val_loss"] for run in reply.results["runs"]] == losses[2:]
    assert "**12.** seed 10 → 11" in reply.text
    assert reply.results["best_run"] == 1 + losses.index(min(losses[2:]))


def test_a_run_on_easier_data_is_not_called_the_best(host):
    lines = ("/tune noise:0", "/train 30", "/tune noise:0.5", "/train 5", "/history")
    assert Bench(host).see(*lines).results["best_run"] == 2


def test_an_old_runs_settings_can_be_brought_back(host):
    bench = Bench(host)
    bench.do("/dropout 0.2", "/train 2", "/layers 3", "/dropout 0.6", "/train 2")
    bench.do(bench.do("/history 1").buttons[0].line)
    assert bench.state.recipe == bench.state.runs[0].recipe
