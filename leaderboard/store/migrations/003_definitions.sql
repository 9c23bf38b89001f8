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
