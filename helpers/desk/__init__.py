"""The support desk: words propose a refund; an order and a person's yes authorise it."""

from helpers.desk.inputs import TicketError
from helpers.desk.policy import Policy
from helpers.desk.records import Order, Ticket
from helpers.desk.service import Desk

__all__ = ["Desk", "Order", "Policy", "Ticket", "TicketError"]
