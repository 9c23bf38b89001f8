"""Every format that `import` detects."""

from leaderboard.formats.logs import (
    every_eval_ever,
    harbor,
    helm,
    inspect,
    lighteval,
    lm_eval,
    promptfoo,
    tau_bench,
)
from leaderboard.formats.published import (
    big_bench_hard,
    craft_md,
    evouna,
    lmentry,
    medagents,
    mmlu_pro,
    open_llm,
)
from leaderboard.formats.tables import facts, plain

LOG_READERS = [
    module.READER
    for module in (helm, inspect, lm_eval, lighteval, promptfoo, every_eval_ever, harbor, tau_bench)
]
# The first that matches wins, so readers of a layout come before those of a file, and plain records last.
READERS = [
    *(module.READER for module in (craft_md, big_bench_hard, medagents, lmentry)),
    *LOG_READERS,
    *(module.READER for module in (mmlu_pro, evouna, open_llm)),
    *facts.READERS,
    plain.READER,
]
