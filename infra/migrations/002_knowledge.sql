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
