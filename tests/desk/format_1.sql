-- A desk in format 1, with synthetic messages and a change of every kind. Never edit it.
PRAGMA application_id = 1380082795;
PRAGMA user_version = 1;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    added TEXT NOT NULL,
    source TEXT NOT NULL,
    digest INTEGER NOT NULL,
    text TEXT NOT NULL,
    fields TEXT NOT NULL,
    posted_id TEXT
);
CREATE INDEX messages_by_digest ON messages (digest);
CREATE UNIQUE INDEX messages_by_posted_id ON messages (source, posted_id) WHERE posted_id IS NOT NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    kind TEXT NOT NULL,
    messages TEXT NOT NULL,
    value TEXT NOT NULL,
    request TEXT UNIQUE
);
CREATE TABLE files (name TEXT PRIMARY KEY, content BLOB NOT NULL);
INSERT INTO messages VALUES
(1, '2026-03-01T09:00:00+00:00', 'inbox.csv', -1373058244196181558, 'Nou swaf', '{"id":"a1","place":"Jacmel"}', NULL),
(2, '2026-03-01T09:00:00+00:00', 'inbox.csv', -1373058244196181558, 'NOU SWAF', '{"id":"a2","place":"Léogâne"}', NULL),
(3, '2026-03-01T09:00:00+00:00', 'inbox.csv', -1258702702043610724, 'Thank you', '{"id":"a3","place":"Jacmel"}', NULL);
INSERT INTO changes VALUES
(1, '2026-03-01T09:00:00+00:00', '', 'codebook', '[]', '{"labels":[{"key":"water","name":"water","target":"","description":"We need water","words":["dlo"],"priority":2}],"has_words":true}', NULL),
(2, '2026-03-01T09:00:00+00:00', 'Clinic', 'upload', '[]', '{"file":"inbox.csv","text_columns":["sms"],"added":3,"known":0,"empty":0}', NULL),
(3, '2026-03-01T09:01:00+00:00', 'Depot', 'skip', '[1]', '{"picked_as":"random"}', 'r3'),
(4, '2026-03-01T09:02:00+00:00', 'Clinic', 'labels', '[1]', '{"answers":{"water":true},"picked_as":"random"}', 'r4'),
(5, '2026-03-01T09:03:00+00:00', 'Clinic', 'note', '[1]', '"Truck sent"', 'r5'),
(6, '2026-03-01T09:04:00+00:00', 'Clinic', 'done', '[1]', 'true', 'r6'),
(7, '2026-03-01T09:05:00+00:00', 'Depot', 'done', '[3]', 'true', 'r7'),
(8, '2026-03-01T09:06:00+00:00', 'Depot', 'undo', '[3]', '7', 'r8'),
(9, '2026-03-01T09:07:00+00:00', 'Depot', 'codebook', '[]', '{"labels":[{"key":"water","name":"drinking water","target":"","description":"We need water","words":["dlo"],"priority":2}],"has_words":true}', 'r9');
