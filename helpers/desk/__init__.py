"""The support desk: classify -> policy -> approve -> act, with each refund paid exactly once."""

from helpers.desk.books import Ticket
from helpers.desk.policy import Policy
from helpers.desk.service import Desk, TicketError

__all__ = ["Desk", "Policy", "Ticket", "TicketError"]
