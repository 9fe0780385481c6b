from functions.letters import documents, drafts, photos, sharing
from shared.http import Function

app = Function("letters", documents, drafts, photos, sharing)
letters = app.target
