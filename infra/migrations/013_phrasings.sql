-- On a phrasing's row: the passage that the admin chose in that row's language, as it then read.
-- Null leads to wherever in the article search finds best.
alter table helpdesk.passages add column leads_to text;
