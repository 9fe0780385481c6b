-- Calls each feature's `sql_load` function, and returns the states that are not null by the feature's name.
create or replace function helpdesk.load_features(_loaders jsonb, _context jsonb) returns jsonb language plpgsql as $$
declare
    loader record;
    state jsonb;
    states jsonb := '{}';
begin
    for loader in select * from jsonb_each_text(_loaders) loop
        execute format('select helpdesk.%I($1)', loader.value) into state using _context;
        states := states || case when state is null then '{}' else jsonb_build_object(loader.key, state) end;
    end loop;
    return states;
end $$;

-- Records a member's message, once for each key, and returns all that is needed to reply to it.
-- `ledger.begin` builds the request.
create or replace function helpdesk.begin_turn(_member jsonb, _request jsonb, _today date, _now timestamptz)
returns jsonb language plpgsql as $$
declare
    _conversation uuid := _request->>'conversation_id';
    _address text := _request->>'address';
    _key text := _request->>'key';
    _text text := _request->>'text';
    _digest text := _request->>'digest';
    _classification text := _request->>'classification';
    _kind text := _request->>'kind';
    _language text := _request->>'language';
    _language_by text := _request->>'language_by';
    _limits jsonb := _request->'limits';
    _lease_until timestamptz := _now + make_interval(secs => (_request->'lease_seconds')::integer);
    _abandoned_before timestamptz := _now - make_interval(secs => (_request->'patience_seconds')::integer);
    _cached_since timestamptz := _now - make_interval(secs => (_request->'cache_seconds')::float);
    me uuid := _member->>'id';
    plan text := _member->>'plan';
    conversation helpdesk.conversations;
    turn helpdesk.turns;
    question helpdesk.messages;
    reply helpdesk.messages;
    states jsonb;
    status text;
    fresh boolean := false;
begin
    -- The instance that took the token may not know yet.
    if plan = 'guest' and (select edits->'guests' = 'false' from helpdesk.desk) then
        return '{"status": "not_found"}';
    end if;
    -- One at a time for each member, and for all guests together, so that the counts are exact.
    perform pg_advisory_xact_lock(hashtextextended(case plan when 'guest' then 'helpdesk.guests' else me::text end, 0));
    -- In the order of `lock_conversation`, but never somebody else's.
    perform from helpdesk.members where id = me for key share;
    select * into conversation from helpdesk.conversations where id = _conversation and member_id = me for no key update;
    if not found then
        return '{"status": "not_found"}';
    end if;
    select * into turn from helpdesk.turns where member_id = me and idempotency_key = _key;
    if found then
        select * into question from helpdesk.messages where id = turn.question_id;
        if (question.conversation_id, question.content) is distinct from (_conversation, _text) then
            return '{"status": "key_reused"}';
        end if;
    end if;
    if _language_by = 'writing' and conversation.language_asked_for then
        _language := null;
    end if;
    states := helpdesk.load_features(_request->'loaders', jsonb_build_object(
        'audience', _member->'audience', 'conversation_id', _conversation, 'turn_id', turn.id, 'digest', _digest,
        'language', coalesce(_language, conversation.language), 'today', _today
    ));

    if turn.finished and turn.allowance is distinct from 'urgent' then
        select * into reply from helpdesk.messages where question_id = question.id;
        status := case when found then 'finished' else 'to_staff' end;
    elsif not turn.finished and turn.lease_until > _now then
        -- Taking over starts the wait afresh, so that of many retries only one calls the model.
        update helpdesk.turns set started_at = _now, lease_until = _lease_until
        where id = turn.id and started_at < _abandoned_before;
        status := case when found then 'begun' else 'running' end;
    else
        _kind := case
            when conversation.with_staff_until > _now then 'to_staff'
            when _kind in ('question', 'person', 'command', 'small_talk') then _kind
            when exists (select from jsonb_each(states) where value->'expects' ? _kind) then 'question'
            else 'small_talk'
        end;
        turn.allowance := case when _kind = 'question' then coalesce(
            helpdesk.allowance(me, (_limits->>plan)::integer, _classification = 'urgent', _address, _limits, _today, _now),
            nullif(turn.allowance, 'quota')
        ) when turn.allowance is not null then 'refunded' end;
        status := case
            when _kind = 'to_staff' then 'to_staff'
            when _kind = 'question' and turn.allowance is distinct from 'quota' then 'over_quota'
            else 'begun'
        end;
        if status <> 'over_quota' or turn.allowance = 'urgent' then
            if _language <> conversation.language or _language_by = 'asking' then
                update helpdesk.conversations set language = _language, language_asked_for = _language_by = 'asking'
                where id = _conversation returning * into conversation;
            end if;
            fresh := question.id is null;
            if fresh then
                insert into helpdesk.messages (conversation_id, role, content, language, created_at, kind, digest, classification)
                values (_conversation, 'user', _text, conversation.language, _now, _kind, _digest, _classification)
                returning * into question;
            else
                update helpdesk.messages set kind = _kind where id = question.id returning * into question;
            end if;
            insert into helpdesk.turns (
                member_id, idempotency_key, question_id, digest, day, address, allowance, started_at, lease_until, finished
            ) values (me, _key, question.id, _digest, _today, _address, turn.allowance, _now, _lease_until, status <> 'begun')
            on conflict (member_id, idempotency_key) do update
            set (day, address, allowance, started_at, lease_until, finished) = (
                excluded.day, excluded.address, excluded.allowance, excluded.started_at, excluded.lease_until, excluded.finished
            )
            returning * into turn;
        end if;
    end if;

    return jsonb_build_object(
        'status', status, 'fresh', fresh, 'member', _member,
        'language', case status when 'over_quota' then coalesce(_language, conversation.language) else conversation.language end,
        'title', conversation.title, 'turn_id', turn.id, 'used', helpdesk.quota_used(me, _today, _now),
        'question_id', question.id, 'kind', question.kind, 'states', states,
        'reply', case when reply.id is not null then to_jsonb(reply) end,
        'contacts', (select contacts from helpdesk.desk), 'edits', (select edits from helpdesk.desk)
    ) || case when status <> 'begun' then '{}' else jsonb_build_object(
        'summary', conversation.summary,
        'history', helpdesk.history(conversation, question.position),
        'knowledge_version', (select version from helpdesk.knowledge),
        'tokens_today', coalesce((select tokens from helpdesk.token_use where day = _today), 0),
        'asked_lately', exists (select from helpdesk.turns where digest = _digest and started_at > _cached_since and finished)
    ) end;
end $$;

-- Saves the reply. Whoever finishes a turn first wins, and a later finisher is given that reply.
-- `ledger.finish` builds the result.
create or replace function helpdesk.finish_turn(_turn uuid, _result jsonb, _today date, _now timestamptz)
returns jsonb language plpgsql as $$
declare
    _reply jsonb := _result->'reply';
    _title text := _result->>'title';
    saving boolean := false;
    save record;
    state jsonb;
    states jsonb := '{}';
    conversation helpdesk.conversations;
    turn helpdesk.turns;
    reply helpdesk.messages;
begin
    -- The member's row first, as when they are erased, so that the two cannot deadlock.
    perform from helpdesk.members where id = (select member_id from helpdesk.turns where id = _turn) for no key update;
    select c.* into conversation from helpdesk.turns t
    join helpdesk.messages question on question.id = t.question_id
    join helpdesk.conversations c on c.id = question.conversation_id
    where t.id = _turn for no key update of c;
    select * into turn from helpdesk.turns where id = _turn for update;

    if turn.finished then
        select * into reply from helpdesk.messages where question_id = turn.question_id;
    else
        if conversation.with_staff_until > _now then
            update helpdesk.messages set kind = 'to_staff' where id = turn.question_id;
            turn.allowance := 'refunded';
        elsif conversation.id is not null then
            insert into helpdesk.messages (
                conversation_id, role, created_at, question_id,
                content, language, classification, answered, on_topic, quoted, tier, sources, suggestions, choices, choice
            )
            select conversation.id, 'assistant', _now, turn.question_id,
                   content, language, classification, answered, on_topic, quoted, tier, sources, suggestions,
                   coalesce(choices, '[]'), choice
            from jsonb_populate_record(null::helpdesk.messages, _reply)
            returning * into reply;
            if reply.choice is not null then
                perform helpdesk.record_choice(reply, (_reply->>'offered_for')::uuid, _reply->'quotations'->0);
            end if;
            if conversation.title is null and _title is not null then
                update helpdesk.conversations set title = _title where id = conversation.id returning * into conversation;
            end if;
            saving := true;
            if (_result->'free')::boolean and turn.allowance = 'quota' then
                turn.allowance := 'refunded';
            end if;
        end if;
        update helpdesk.turns
        set finished = true, allowance = turn.allowance, tokens = _result->'tokens',
            milliseconds = (_result->'milliseconds')::integer
        where id = _turn;
    end if;
    for save in select * from jsonb_each(_result->'saves') loop
        execute format('select helpdesk.%I($1, $2)', save.value->>'function') into state
        using turn, case when saving then nullif(save.value->'value', 'null') end;
        states := states || case when state is null then '{}' else jsonb_build_object(save.key, state) end;
    end loop;
    perform helpdesk.spend_tokens(_today, (_result->'token_total')::bigint);

    return jsonb_build_object(
        'status', case when conversation.id is null then 'not_found' when reply.id is null then 'to_staff' else 'finished' end,
        'reply', case when reply.id is not null then to_jsonb(reply) end,
        'title', conversation.title, 'states', states, 'used', helpdesk.quota_used(turn.member_id, _today, _now)
    );
end $$;
