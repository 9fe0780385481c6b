CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE helpdesk.articles (
    id text NOT NULL,
    language text NOT NULL,
    title text NOT NULL,
    content text NOT NULL,
    category text,
    tags text[] NOT NULL DEFAULT '{}',
    url text,
    region text,
    valid_from date,
    valid_until date,
    public boolean NOT NULL DEFAULT false,
    active boolean NOT NULL DEFAULT true,
    sample boolean NOT NULL DEFAULT false,
    details jsonb NOT NULL DEFAULT '{}',
    origin text,  -- The file it was imported from.
    author uuid REFERENCES helpdesk.members ON DELETE SET NULL ON UPDATE CASCADE,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (id, language)
);
CREATE INDEX ON helpdesk.articles (author) WHERE author IS NOT NULL;

-- Who may read what. Regions order results but hide nothing, so they are no part of it.
CREATE FUNCTION helpdesk.in_scope(article helpdesk.articles, audience text, today date) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT article.active
        AND (article.public OR audience = 'members')
        AND (article.valid_from IS NULL OR article.valid_from <= today)
        AND (article.valid_until IS NULL OR today <= article.valid_until)
$$;

-- Texts that were replaced or deleted. They outlive the article, so that a deletion can be undone.
CREATE TABLE helpdesk.article_versions (
    version bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL,
    language text NOT NULL,
    article jsonb NOT NULL,
    author uuid REFERENCES helpdesk.members ON DELETE SET NULL ON UPDATE CASCADE,
    updated_at timestamptz NOT NULL
);
CREATE INDEX ON helpdesk.article_versions (id, version);
CREATE INDEX ON helpdesk.article_versions (author) WHERE author IS NOT NULL;

-- What search matches: an article's title, the pieces of its text, and the phrasings linked to it.
CREATE TABLE helpdesk.passages (
    id bigint PRIMARY KEY,  -- A hash of what is embedded, so an unchanged passage keeps its vector.
    article_id text NOT NULL,
    language text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('title', 'text', 'phrasing')),
    position integer NOT NULL,
    heading text NOT NULL,
    table_header text NOT NULL,
    text text NOT NULL,
    terms text[] COLLATE "C" NOT NULL,
    FOREIGN KEY (article_id, language) REFERENCES helpdesk.articles ON DELETE CASCADE
);
CREATE INDEX ON helpdesk.passages (article_id, language, position);
-- Every look-up reads the whole pending list, so it is kept short.
CREATE INDEX ON helpdesk.passages USING gin (terms) WITH (gin_pending_list_limit = 128);

-- One row a passage, apart from its text so that reading either does not drag the other along.
CREATE TABLE helpdesk.vectors (
    passage_id bigint PRIMARY KEY REFERENCES helpdesk.passages ON DELETE CASCADE,
    model text NOT NULL DEFAULT '',
    embedding halfvec(768),
    claimed_until timestamptz,  -- Somebody is embedding it, or the model refused it.
    CHECK ((model = '') = (embedding IS NULL))
);
ALTER TABLE helpdesk.vectors ALTER embedding SET STORAGE PLAIN;
CREATE INDEX ON helpdesk.vectors (model);
CREATE INDEX vectors_nearest ON helpdesk.vectors USING hnsw (embedding halfvec_ip_ops);

-- How each embedding model scored a fixed set of questions and passages.
CREATE TABLE helpdesk.calibrations (
    model text PRIMARY KEY,
    unrelated real NOT NULL,
    related real NOT NULL CHECK (related > unrelated),
    languages text[] NOT NULL  -- Those it understands.
);

CREATE TABLE helpdesk.knowledge (version bigint NOT NULL);
CREATE UNIQUE INDEX knowledge_has_one_row ON helpdesk.knowledge ((true));
-- Starting from the clock keeps a rebuilt database from meeting its predecessor's cached answers.
INSERT INTO helpdesk.knowledge VALUES (extract(epoch FROM clock_timestamp()) * 1000);

-- It runs before the statement, so writers queue on this one row and cannot deadlock on others.
CREATE FUNCTION helpdesk.knowledge_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE helpdesk.knowledge SET version = version + 1;
    RETURN NULL;
END $$;

CREATE TRIGGER changes BEFORE INSERT OR DELETE OR TRUNCATE OR UPDATE OF
    id, language, title, content, category, tags, url, region, valid_from, valid_until, public, active, sample, details
    ON helpdesk.articles EXECUTE FUNCTION helpdesk.knowledge_changes();
CREATE TRIGGER changes BEFORE INSERT OR DELETE OR UPDATE
    ON helpdesk.passages EXECUTE FUNCTION helpdesk.knowledge_changes();
CREATE TRIGGER changes BEFORE UPDATE OF model, embedding
    ON helpdesk.vectors EXECUTE FUNCTION helpdesk.knowledge_changes();

-- A row if the reader may see the passage and, when any regions are given, it is for one of them or for all.
CREATE FUNCTION helpdesk.readable_passage(passage bigint, audience text, today date, regions text[])
RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT p.id FROM helpdesk.passages p JOIN helpdesk.articles a ON (a.id, a.language) = (p.article_id, p.language)
    WHERE p.id = passage AND helpdesk.in_scope(a, audience, today)
        AND (regions = '{}' OR a.region IS NULL OR a.region = ANY (regions))
$$;

-- From a knowledge base too large to keep in a process: the passages nearest to a question's vector and
-- those richest in its terms, with their articles' titles and, to make sections of, their neighbours.
-- A term with spaces needs all its words. `now` and `earlier` give each term's worth to the message and
-- to the turns before it.
CREATE FUNCTION helpdesk.likely_passages(
    question halfvec, model_name text, wanted text[], now float8[], earlier float8[],
    audience text, today date, regions text[], count integer
) RETURNS TABLE (
    id bigint, article_id text, language text, kind text, "position" integer, heading text, table_header text,
    text text, matchable boolean, cosine float8
)
-- The planner cannot see that each of these scans stops early, and would read whole tables instead.
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    seeds bigint[];
BEGIN
    WITH hits AS (
        SELECT found.id, sum(term.now) AS now, sum(term.now + term.earlier / 2) AS together
        FROM unnest(wanted, now, earlier) term (words, now, earlier), LATERAL (
            SELECT p.id FROM helpdesk.passages p WHERE p.terms @> string_to_array(term.words, ' ') LIMIT 3000
        ) found
        GROUP BY found.id
    )
    SELECT array_agg(best.id) INTO seeds FROM (
        (
            SELECT id FROM (SELECT id FROM hits ORDER BY hits.now DESC, id OFFSET 0) ranked
            WHERE EXISTS (SELECT FROM helpdesk.readable_passage(id, audience, today, regions) OFFSET 0)
            LIMIT count * 2
        ) UNION (
            SELECT id FROM (SELECT id FROM hits ORDER BY together DESC, id OFFSET 0) ranked
            WHERE EXISTS (SELECT FROM helpdesk.readable_passage(id, audience, today, regions) OFFSET 0)
            LIMIT count
        )
    ) best;

    IF question IS NOT NULL THEN
        -- Without this the index gives up after ef_search rows, however few of them pass the filter.
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true);
        PERFORM set_config('hnsw.ef_search', '200', true);
        seeds := seeds || ARRAY(
            SELECT passage_id FROM (
                SELECT passage_id, model FROM helpdesk.vectors WHERE embedding IS NOT NULL
                ORDER BY embedding <#> question OFFSET 0
            ) nearest
            WHERE model = model_name
                AND EXISTS (SELECT FROM helpdesk.readable_passage(passage_id, audience, today, regions) OFFSET 0)
            LIMIT count * 2
        );
    END IF;

    -- An unsure search still shows something.
    IF coalesce(cardinality(seeds), 0) < count THEN
        seeds := seeds || ARRAY(
            SELECT id FROM helpdesk.passages
            WHERE EXISTS (SELECT FROM helpdesk.readable_passage(id, audience, today, regions) OFFSET 0)
            ORDER BY id LIMIT count
        );
    END IF;

    RETURN QUERY
    SELECT p.id, p.article_id, p.language, p.kind, p.position, p.heading, p.table_header, p.text, near.matchable,
        (
            SELECT -(v.embedding <#> question) FROM helpdesk.vectors v
            WHERE near.matchable AND v.passage_id = p.id AND v.model = model_name
        )
    FROM (
        SELECT other.id, bool_or(other.id = seed.id OR other.kind = 'title' OR seed.position = 0) AS matchable
        FROM helpdesk.passages seed, LATERAL (
            SELECT id, kind FROM helpdesk.passages
            WHERE (article_id, language) = (seed.article_id, seed.language)
                AND position = ANY (ARRAY[0, seed.position - 1, seed.position, seed.position + 1])
                AND (kind <> 'phrasing' OR id = seed.id)
            OFFSET 0
        ) other
        WHERE seed.id = ANY (seeds) GROUP BY other.id
    ) near JOIN helpdesk.passages p USING (id);
END $$;
