from shared.routes.route import Route

ROUTES: list[Route] = []
