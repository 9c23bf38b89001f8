-- A verdict has a score from 0 to 1, and says whether it is sure.
ALTER TABLE verdict_log ADD COLUMN score DOUBLE;
ALTER TABLE verdict_log ADD COLUMN sure BOOLEAN;
ALTER TABLE verdict_log ADD COLUMN rules_version INTEGER; -- null where the rules did not give the verdict
ALTER TABLE verdict_log ADD COLUMN scale VARCHAR; -- the grader's own, as WORST:BEST

-- The rules of version 1 never said whether they were sure, so that stays unknown. `export_cells.py` reads
-- the exports of format 1 in the same way.
UPDATE verdict_log SET rules_version = 1
WHERE grader = 'rules' AND status <> 'error' AND coalesce(reason, '') NOT LIKE '%highest log-likelihood%';
UPDATE verdict_log SET score = correct::INTEGER, sure = if(rules_version IS NULL, true, NULL);

-- For each question, the unsure verdicts and how many of them say correct; a null list counts as zeros.
-- For the whole run, the verdicts with partial credit and the oldest version of the rules.
ALTER TABLE tallies ADD COLUMN unsure INTEGER[];
ALTER TABLE tallies ADD COLUMN unsure_correct INTEGER[];
ALTER TABLE tallies ADD COLUMN partial INTEGER;
ALTER TABLE tallies ADD COLUMN rules_version INTEGER;
-- The sum of each question's partial scores, and each dataset's scale. Both are null in a run that has none.
ALTER TABLE tallies ADD COLUMN credit DOUBLE[];
ALTER TABLE tallies ADD COLUMN scales MAP(VARCHAR, VARCHAR);
UPDATE tallies SET
    partial = 0,
    rules_version = (
        SELECT min(v.rules_version) FROM verdict_log v JOIN responses r USING (response_id)
        WHERE v.run_id = tallies.run_id AND ranked
            AND if(tallies.grader = '', v.verdict_id = r.verdict_id, v.grader = tallies.grader)
    );

-- Prices are in US dollars for a million tokens. `store/usage.py` fills the two new tables.
ALTER TABLE models ADD COLUMN input_price DOUBLE;
ALTER TABLE models ADD COLUMN output_price DOUBLE;
ALTER TABLE models ADD COLUMN cached_price DOUBLE;

-- A row for each run that has token counts. list_price names an estimate's source, and is null for the user's prices.
CREATE TABLE prices (
    run_id INTEGER NOT NULL, model_version VARCHAR, input_price DOUBLE, output_price DOUBLE, cached_price DOUBLE,
    cache_write_price DOUBLE, list_price VARCHAR
);

-- For each question, the total of one measure over a run's ranked responses, and how many of them have it.
-- A run's questions are spread over several rows.
CREATE TABLE usage_tallies (
    run_id INTEGER NOT NULL, measure VARCHAR NOT NULL, question_no INTEGER[] NOT NULL, total DOUBLE[] NOT NULL,
    known INTEGER[] NOT NULL, estimated BOOLEAN NOT NULL
);

-- Responses with their usage. No call reads no token or takes no time: a tool that writes so did not measure it.
CREATE VIEW priced AS
WITH parsed AS (
    SELECT *, from_json(usage, '{
        "input_tokens": "UINTEGER", "output_tokens": "UINTEGER", "cached_tokens": "UINTEGER",
        "cache_write_tokens": "UINTEGER", "seconds": "DOUBLE", "cost": "DOUBLE", "model_version": "VARCHAR",
        "error": "VARCHAR"
    }') AS used FROM responses
), counted AS (
    SELECT * EXCLUDE (used), used.model_version AS version, coalesce(used.error, '') <> '' AS failed,
        nullif(used.input_tokens, 0)::BIGINT AS input_tokens,
        if(used.input_tokens = 0 AND used.output_tokens = 0, NULL, used.output_tokens)::BIGINT AS output_tokens,
        least(coalesce(used.cached_tokens, 0), used.input_tokens)::BIGINT AS cached,
        coalesce(used.cache_write_tokens, 0)::BIGINT AS cache_write,
        if(used.seconds > 0 AND used.seconds < 1e12, used.seconds, NULL) AS seconds,
        if(used.cost BETWEEN 0 AND 1e12, used.cost, NULL) AS logged
    FROM parsed
)
SELECT counted.*, coalesce(logged, (
        greatest(input_tokens - cached - cache_write, 0) * input_price + cached * cached_price
        + least(cache_write, input_tokens - cached) * cache_write_price + output_tokens * output_price
    ) / if(input_tokens IS NULL, NULL, 1e6)) AS cost,
    if(cost IS NULL, NULL, logged IS NULL AND list_price IS NOT NULL) AS cost_estimated
FROM counted LEFT JOIN prices USING (run_id);

CREATE OR REPLACE VIEW results AS
SELECT
    model, benchmark, dataset, question_id, question, choices,
    CASE len(gold) WHEN 0 THEN NULL WHEN 1 THEN gold[1] ELSE to_json(gold)::VARCHAR END AS gold,
    format, method, label, variant,
    coalesce(tags, '{}')::MAP(VARCHAR, VARCHAR) AS tags,
    trial, attempt, ranked, r.prompt, examples, response, steps,
    extracted, correct, coalesce(status, 'unjudged') AS status, coalesce(grader, primary_grader) AS grader, reason,
    score, if(grader IS NULL, true, sure) AS sure, scale,
    input_tokens, output_tokens, seconds, cost, cost_estimated
FROM priced r JOIN runs USING (run_id) LEFT JOIN verdict_log v USING (verdict_id);

CREATE OR REPLACE VIEW verdicts AS
SELECT
    model, benchmark, dataset, question_id, format, method, label, variant, trial, attempt, ranked,
    grader, extracted, correct, status, reason, judge_model, v.prompt AS judge_prompt, reply AS judge_reply,
    author, time, sample, v.verdict_id AS sequence, v.verdict_id IS NOT DISTINCT FROM r.verdict_id AS in_effect,
    score, sure, rules_version, scale
FROM verdict_log v JOIN responses r USING (response_id) JOIN runs ON runs.run_id = r.run_id;

-- Both logs are only added to. For one question or finding, the latest `time` stands.
CREATE TABLE corrections (
    benchmark VARCHAR NOT NULL, dataset VARCHAR NOT NULL, question_id VARCHAR NOT NULL,
    stem_key BIGINT NOT NULL, choices_key BIGINT NOT NULL, action VARCHAR NOT NULL,
    gold VARCHAR NOT NULL, was VARCHAR NOT NULL, options VARCHAR NOT NULL,
    author VARCHAR NOT NULL, reason VARCHAR NOT NULL, time VARCHAR NOT NULL
);
CREATE TABLE dismissals (
    benchmark VARCHAR NOT NULL, dataset VARCHAR NOT NULL, question_id VARCHAR NOT NULL,
    finding VARCHAR NOT NULL, detail VARCHAR NOT NULL, undone BOOLEAN NOT NULL,
    author VARCHAR NOT NULL, reason VARCHAR NOT NULL, time VARCHAR NOT NULL
);
ALTER TABLE responses ADD COLUMN published_gold VARCHAR[]; -- null unless `gold` is a corrected answer
ALTER TABLE verdict_log ADD COLUMN corrected_gold VARCHAR; -- null if given against the published answer

-- What each rename changed, so that the latest can be undone.
CREATE TABLE rename_log (
    place INTEGER NOT NULL, old VARCHAR NOT NULL, new VARCHAR NOT NULL, run_ids INTEGER[] NOT NULL,
    merged BOOLEAN NOT NULL, touched JSON NOT NULL
);
