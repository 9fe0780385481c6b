-- Has the desk read names and plans from the host app's tables. Change the names to match yours, and run it
-- in Supabase's SQL editor. Keep the columns, their order and their types.
--
-- Members must not be able to write to the table that the plan comes from.
create or replace view helpdesk.member_directory as
select
    profile.id::uuid as id,  -- The user's id in Supabase Auth.
    profile.full_name::text as name,
    profile.email::text as email,
    case when membership.user_id is null then 'free' else 'paid' end as plan,
    membership.expires_on::date as paid_until,  -- The last paid day, or null for life.
    null::text as region  -- A key of [regions] in desk.toml.
from public.profiles profile
left join lateral (
    select user_id, expires_on from public.memberships
    where user_id = profile.id and status = 'active'
    order by expires_on desc nulls first
    limit 1
) membership on true;
