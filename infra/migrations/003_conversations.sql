create table helpdesk.conversations (
    id uuid primary key default gen_random_uuid(),
    member_id uuid not null references helpdesk.members on delete cascade,
    language text not null,
    title text,
    message_count integer not null default 0,
    summary text,
    -- The position of the last message that the summary covers, and how many it covers.
    summary_through bigint not null default 0,
    summary_count integer not null default 0,
    summary_tried_at timestamptz,
    -- Until this moment a person has the conversation and the assistant is silent.
    with_staff_until timestamptz,
    -- Set when retention gives notice, and cleared by any new message.
    deletes_at timestamptz,
    created_at timestamptz not null,
    updated_at timestamptz not null
);
create index on helpdesk.conversations (member_id, updated_at desc, id desc);
create index on helpdesk.conversations (updated_at);
create index summaries_due on helpdesk.conversations (summary_tried_at nulls first)
where message_count > 10 and message_count - summary_count >= 5;

create table helpdesk.messages (
    id uuid primary key default gen_random_uuid(),
    position bigint generated always as identity,
    conversation_id uuid not null references helpdesk.conversations on delete cascade,
    role text not null check (role in ('user', 'assistant', 'staff', 'system')),
    content text not null,
    language text not null,
    created_at timestamptz not null,
    -- On a member's message: what it was read as, and a digest that is equal for repeats.
    kind text check (kind in ('question', 'small_talk', 'command', 'person', 'to_staff')),
    digest text,
    -- On a member's message and on its reply.
    classification text check (classification in ('informational', 'guidance', 'urgent')),
    -- On the assistant's reply. `answered` is null unless it replies to a question.
    question_id uuid unique references helpdesk.messages on delete cascade,
    answered boolean,
    on_topic boolean,
    quoted boolean not null default false,
    tier smallint,
    sources jsonb not null default '[]',
    suggestions jsonb not null default '[]',
    -- On a staff reply.
    author_id uuid references helpdesk.members on delete set null
);
create index on helpdesk.messages (conversation_id, position);
create index on helpdesk.messages (created_at);
create index on helpdesk.messages (author_id) where author_id is not null;

create function helpdesk.touch_conversation() returns trigger language plpgsql as $$
begin
    update helpdesk.conversations
    set updated_at = greatest(updated_at, new.created_at), message_count = message_count + 1, deletes_at = null
    where id = new.conversation_id;
    return null;
end $$;
create trigger touch_conversation after insert on helpdesk.messages
for each row execute function helpdesk.touch_conversation();

-- The ledger. It holds no text and outlives a conversation, so deleting one gives no quota back.
create table helpdesk.turns (
    id uuid primary key default gen_random_uuid(),
    member_id uuid not null references helpdesk.members on delete cascade,
    idempotency_key text not null,
    question_id uuid references helpdesk.messages on delete set null,
    digest text,
    day date not null,
    -- For a guest, a keyed hash of the address; for a member, null.
    address text,
    -- What the turn draws on: the daily quota, the few urgent messages allowed past it, or nothing.
    allowance text check (allowance in ('quota', 'urgent', 'refunded')),
    started_at timestamptz not null,
    -- An unfinished turn holds its allowance only until then.
    lease_until timestamptz not null,
    finished boolean not null default false,
    points integer not null default 0,
    milliseconds integer,
    -- {"model id": [tokens in, tokens out]}
    tokens jsonb not null default '{}',
    unique (member_id, idempotency_key)
);
create index on helpdesk.turns (member_id, day);
create index on helpdesk.turns (question_id);
create index on helpdesk.turns (day, address);
create index on helpdesk.turns (digest, started_at);

create table helpdesk.token_use (
    day date primary key,
    tokens bigint not null
);

create function helpdesk.counted_turns(_day date, _now timestamptz) returns setof helpdesk.turns
language sql stable as $$
    select * from helpdesk.turns where day = _day and (finished or lease_until > _now)
$$;

create function helpdesk.spend_tokens(_day date, _tokens bigint) returns void language sql as $$
    insert into helpdesk.token_use as u select _day, _tokens where _tokens > 0
    on conflict (day) do update set tokens = u.tokens + excluded.tokens
$$;
