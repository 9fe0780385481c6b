from shared.services import Services as Services
