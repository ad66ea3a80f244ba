from kanban_desktop.runtime.front_end import SetupAnswer


class Nobody:
    """A front end that lets every run start."""

    async def offer_setup(self):
        return SetupAnswer.START

    async def approve_commands(self):
        return True

    async def accept_billing(self, _paid, max_cost):
        return max_cost
