-- One part of a benchmark's definition. An empty dataset or format stands for all.
CREATE TABLE definitions (
    benchmark VARCHAR NOT NULL, name VARCHAR NOT NULL, value VARCHAR NOT NULL,
    dataset VARCHAR NOT NULL, format VARCHAR NOT NULL
);

-- Groups and metrics stood in the runs' settings, under each dataset's name. The latest run decided a group's average.
INSERT INTO definitions
WITH logged AS (
    SELECT benchmark, run_id, format, key AS dataset, own ->> 'task_group' AS task_group,
        own ->> 'task_group_average' AS average, own ->> 'metric' AS metric, own ->> 'tool' AS tool
    FROM (SELECT benchmark, run_id, format, key, value AS own FROM runs, json_each(runs.settings) WHERE type = 'OBJECT')
)
SELECT benchmark, 'group', arg_max(task_group, run_id), dataset, '' FROM logged
WHERE task_group IS NOT NULL GROUP BY benchmark, dataset
UNION ALL
SELECT benchmark, 'group_average', if(arg_max_null(average, run_id) = 'macro', 'macro', 'micro'), task_group, ''
FROM logged WHERE task_group IS NOT NULL GROUP BY benchmark, task_group
UNION ALL
-- A dataset whose runs differ in their metric gets none, and so keeps its figures.
SELECT benchmark, unnest(['metric', 'tool']), unnest([metric, tool]), dataset, format FROM (
    SELECT benchmark, dataset, format, min(metric) AS metric, coalesce(arg_min(tool, run_id), '') AS tool FROM logged
    WHERE metric IS NOT NULL GROUP BY benchmark, dataset, format HAVING min(metric) = max(metric)
);

-- A transcript has a row for each turn, counted from 1. DuckDB handles 2,048 rows at a time, and as many whole
-- transcripts would not fit in memory.
CREATE TABLE transcripts (
    response_id BIGINT NOT NULL, run_id INTEGER NOT NULL, turn INTEGER NOT NULL, message JSON NOT NULL
);

-- An agent's trial. Its transcript is counted and measured when it is stored, so that no figure reads one.
ALTER TABLE responses ADD COLUMN transcript_bytes BIGINT;
ALTER TABLE responses ADD COLUMN transcript_digest VARCHAR;
ALTER TABLE responses ADD COLUMN failure VARCHAR;
ALTER TABLE responses ADD COLUMN verifier JSON;
ALTER TABLE responses ADD COLUMN turns INTEGER;
ALTER TABLE responses ADD COLUMN tool_calls INTEGER;
UPDATE responses SET tool_calls = 0,
    turns = 1 + len(list_filter(json_extract_string(prompt, '$[*].role')[:-2], lambda role: role = 'assistant'))
WHERE prompt_is_chat;

-- Each picture once, under its SHA-256. Parts name it: a transcript's, and the question's own in `pictures`.
CREATE TABLE picture_pieces (
    digest VARCHAR NOT NULL, start INTEGER NOT NULL, content BLOB NOT NULL USING COMPRESSION uncompressed
);
ALTER TABLE responses ADD COLUMN pictures JSON;
ALTER TABLE question_keys ADD COLUMN pictures_key BIGINT DEFAULT 0;

CREATE OR REPLACE VIEW results AS
SELECT
    model, benchmark, dataset, question_id, question, choices,
    CASE len(gold) WHEN 0 THEN NULL WHEN 1 THEN gold[1] ELSE to_json(gold)::VARCHAR END AS gold,
    format, method, label, variant,
    coalesce(tags, '{}')::MAP(VARCHAR, VARCHAR) AS tags,
    trial, attempt, ranked, r.prompt, examples, response, steps,
    extracted, correct, coalesce(status, 'unjudged') AS status, coalesce(grader, primary_grader) AS grader, reason,
    score, if(grader IS NULL, true, sure) AS sure, scale,
    input_tokens, output_tokens, seconds, cost, cost_estimated,
    failure, verifier, turns, tool_calls, pictures
FROM priced r JOIN runs USING (run_id) LEFT JOIN verdict_log v USING (verdict_id);

-- A row for each part of each transcript. `turn` and `part` count from 1.
CREATE VIEW parts AS
WITH parted AS (
    SELECT response_id, turn, generate_subscripts(said.parts, 1) AS part, said.role AS role,
        unnest(said.parts, recursive := true)
    FROM (
        SELECT response_id, turn, from_json(message, '{"role": "VARCHAR", "parts": [{
            "type": "VARCHAR", "text": "VARCHAR", "id": "VARCHAR", "name": "VARCHAR", "arguments": "JSON",
            "failed": "BOOLEAN", "source": "VARCHAR", "digest": "VARCHAR"
        }]}') AS said FROM transcripts
    )
)
SELECT model, benchmark, dataset, question_id, format, method, label, variant, trial, attempt, correct,
    parted.* EXCLUDE (response_id)
FROM parted JOIN responses USING (response_id) JOIN runs USING (run_id) LEFT JOIN verdict_log USING (verdict_id);

-- The list price of a run's calls on one dataset, for prompts of more than `above` tokens and at most `up_to`.
-- It is null where unknown. `own` has the user's prices for input, output and cached tokens, which come first.
-- `store/usage.py` fills it, and so settles the stored runs afresh.
DROP TABLE prices;
CREATE TABLE prices (
    run_id INTEGER NOT NULL, dataset VARCHAR NOT NULL, model_version VARCHAR,
    above DOUBLE NOT NULL, up_to DOUBLE NOT NULL, input_price DOUBLE, output_price DOUBLE, cached_price DOUBLE,
    cache_write_price DOUBLE, fee DOUBLE NOT NULL, list_price VARCHAR, own DOUBLE[]
);

-- Responses with their usage. No call reads no token or takes no time: a tool that writes so did not measure it.
CREATE OR REPLACE VIEW priced AS
WITH parsed AS (
    SELECT *, from_json(usage, '{
        "input_tokens": "UINTEGER", "output_tokens": "UINTEGER", "cached_tokens": "UINTEGER",
        "cache_write_tokens": "UINTEGER", "calls": "UINTEGER", "seconds": "DOUBLE", "cost": "DOUBLE",
        "model_version": "VARCHAR", "error": "VARCHAR"
    }') AS used FROM responses
), counted AS (
    SELECT * EXCLUDE (used), used.model_version AS version, coalesce(used.error, '') <> '' AS failed,
        nullif(used.input_tokens, 0)::BIGINT AS input_tokens,
        if(used.input_tokens = 0 AND used.output_tokens = 0, NULL, used.output_tokens)::BIGINT AS output_tokens,
        least(coalesce(used.cached_tokens, 0), used.input_tokens)::BIGINT AS cached,
        least(coalesce(used.cache_write_tokens, 0), used.input_tokens - cached)::BIGINT AS cache_write,
        greatest(used.calls, 1) AS calls,
        if(used.seconds > 0 AND used.seconds < 1e12, used.seconds, NULL) AS seconds,
        if(used.cost BETWEEN 0 AND 1e12, used.cost, NULL) AS reported
    FROM parsed
), rated AS (
    -- The rate is chosen after the join, so that a query which needs no cost parses no usage.
    SELECT counted.*, unnest(list_filter(rates, lambda r: r.model_version IS NOT DISTINCT FROM version
        AND input_tokens / calls > r.above AND input_tokens / calls <= r.up_to)[1])
    FROM counted LEFT JOIN (
        SELECT run_id, dataset, list(struct_pack(*COLUMNS(* EXCLUDE (run_id, dataset)))) AS rates
        FROM prices GROUP BY run_id, dataset
    ) USING (run_id, dataset)
)
SELECT *,
    -- OpenRouter reports 0 for a call that the provider bills to the user's own key.
    if(reported = 0 AND list_price LIKE 'OpenRouter%' AND output_price > 0, NULL, reported) AS logged,
    coalesce(
        logged,
        ((input_tokens - cached) * own[1] + output_tokens * own[2] + cached * own[3]) / 1e6,
        calls * fee + (
            (input_tokens - cached - cache_write) * input_price + output_tokens * output_price
            + cached * cached_price + cache_write * cache_write_price
        ) / 1e6
    ) AS cost,
    if(cost IS NULL, NULL, logged IS NULL AND own IS NULL) AS cost_estimated
FROM rated;

-- The log of changes. `content` has the other fields of an entry's kind, as `changes.py` declares them.
-- `store/changes.py` moves the corrections, dismissals and renames here, and drops their tables.
CREATE TABLE changes (
    id VARCHAR NOT NULL, benchmark VARCHAR NOT NULL, kind VARCHAR NOT NULL, content JSON NOT NULL,
    author VARCHAR NOT NULL, reason VARCHAR NOT NULL, time VARCHAR NOT NULL
);
ALTER TABLE verdict_log ADD COLUMN undoes VARCHAR;
ALTER TABLE verdict_log ADD COLUMN set_aside BOOLEAN; -- true or null; it follows from the log
