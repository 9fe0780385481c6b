-- A row if the reader may see the passage and, when any regions are given, it is for one of them or for all.
create or replace function helpdesk.readable_passage(passage bigint, audience text, today date, regions text[])
returns setof bigint language sql stable as $$
    select p.id from helpdesk.passages p join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
    where p.id = passage and helpdesk.in_scope(a, audience, today)
        and (regions = '{}' or a.region is null or a.region = any (regions))
$$;

-- From a knowledge base too large to keep in a process: the passages nearest to a question's vector and
-- those richest in its terms, with their articles' titles and, to make sections of, their neighbours.
-- A term with spaces needs all its words. `now` and `earlier` give each term's worth to the message and
-- to the turns before it.
create or replace function helpdesk.likely_passages(
    question halfvec, model_name text, wanted text[], now float8[], earlier float8[],
    audience text, today date, regions text[], count integer
) returns table (
    id bigint, article_id text, language text, kind text, "position" integer, heading text, table_header text,
    text text, matchable boolean, cosine float8
)
-- The planner cannot see that each of these scans stops early, and would read whole tables instead.
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
declare
    seeds bigint[];
begin
    with hits as (
        select found.id, sum(term.now) as now, sum(term.now + term.earlier / 2) as together
        from unnest(wanted, now, earlier) term (words, now, earlier), lateral (
            select p.id from helpdesk.passages p where p.terms @> string_to_array(term.words, ' ') limit 3000
        ) found
        group by found.id
    )
    select array_agg(best.id) into seeds from (
        (
            select id from (select id from hits order by hits.now desc, id offset 0) ranked
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            limit count * 2
        ) union (
            select id from (select id from hits order by together desc, id offset 0) ranked
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            limit count
        )
    ) best;

    if question is not null then
        -- Without this the index gives up after ef_search rows, however few of them pass the filter.
        perform set_config('hnsw.iterative_scan', 'relaxed_order', true);
        perform set_config('hnsw.ef_search', '200', true);
        seeds := seeds || array(
            select passage_id from (
                select passage_id, model from helpdesk.vectors where embedding is not null
                order by embedding <#> question offset 0
            ) nearest
            where model = model_name
                and exists (select from helpdesk.readable_passage(passage_id, audience, today, regions) offset 0)
            limit count * 2
        );
    end if;

    -- An unsure search still shows something.
    if coalesce(cardinality(seeds), 0) < count then
        seeds := seeds || array(
            select id from helpdesk.passages
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            order by id limit count
        );
    end if;

    return query
    select p.id, p.article_id, p.language, p.kind, p.position, p.heading, p.table_header, p.text, near.matchable,
        (
            select -(v.embedding <#> question) from helpdesk.vectors v
            where near.matchable and v.passage_id = p.id and v.model = model_name
        )
    from (
        select other.id, bool_or(other.id = seed.id or other.kind = 'title' or seed.position = 0) as matchable
        from helpdesk.passages seed, lateral (
            select id, kind from helpdesk.passages
            where (article_id, language) = (seed.article_id, seed.language)
                and position = any (array[0, seed.position - 1, seed.position, seed.position + 1])
                and (kind <> 'phrasing' or id = seed.id)
            offset 0
        ) other
        where seed.id = any (seeds) group by other.id
    ) near join helpdesk.passages p using (id);
end $$;
