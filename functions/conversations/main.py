from functions.conversations import articles, feedback, history, me
from shared.http import Function

app = Function("conversations", articles, feedback, history, me)
conversations = app.target
