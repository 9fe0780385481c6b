alter table helpdesk.escalations
    -- Since when the member has been waiting for a reply. Null while staff have the last word.
    add column waiting_since timestamptz,
    -- When staff last took it over, or the member asked again.
    add column renewed_at timestamptz,
    -- Its assignee left the staff, and nobody has taken it since.
    add column returned boolean not null default false,
    -- Who had it when they left the staff.
    add column former_assignee uuid references helpdesk.members on delete set null;
alter table helpdesk.escalations alter column waiting_since set default now();
create index on helpdesk.escalations (former_assignee) where former_assignee is not null;

update helpdesk.escalations e
set waiting_since = case when first_reply_at is null then created_at else (
        select min(created_at) from helpdesk.messages
        where conversation_id = e.conversation_id and role = 'user' and position > (
            select max(position) from helpdesk.messages where conversation_id = e.conversation_id and role = 'staff')
    ) end,
    renewed_at = acknowledged_at
where closed_at is null;

-- Marking an urgent message as handled needs no escalation, so that event belongs to the conversation.
alter table helpdesk.escalation_events
    alter column escalation_id drop not null,
    add column conversation_id uuid references helpdesk.conversations on delete cascade,
    add check (num_nonnulls(escalation_id, conversation_id) = 1);
create index on helpdesk.escalation_events (conversation_id) where conversation_id is not null;

-- What stays of a conversation that was deleted while it was urgent or escalated. It holds no words.
create table helpdesk.deleted_conversations (
    id uuid primary key,
    member_id uuid not null references helpdesk.members on delete cascade,
    urgent_at timestamptz,
    escalated_at timestamptz,
    deleted_at timestamptz not null,
    handled_by uuid references helpdesk.members on delete set null,
    handled_at timestamptz
);
create index on helpdesk.deleted_conversations (member_id);
create index on helpdesk.deleted_conversations (handled_by);
