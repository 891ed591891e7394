"""Discord's forums: tags that only moderators may apply, and threads that can be locked."""

from tests.support.loopback import payloads

NO_PERMISSION, TAG_REQUIRED, THREAD_ARCHIVED, THREAD_LOCKED = 50013, 40067, 50083, 160005


class Forums:
    def __init__(self, gateway):
        self.gateway = gateway
        self.forums, self.threads = {}, {}

    async def convert(self, server, name, **tags):
        """Puts a forum in a channel's place. `tags` says whether each is moderated."""
        forum = payloads.forum(server, name, tags)
        self.forums[forum["id"]] = forum
        await self.gateway.dispatch(server, "CHANNEL_DELETE", payloads.channel(server, name))
        await self.gateway.dispatch(server, "CHANNEL_CREATE", forum)
        return forum["id"]

    def start_thread(self, thread_id, forum_id, body):
        thread = payloads.thread(thread_id, self.forums[forum_id], body["name"])
        self.threads[thread_id] = thread | {"applied_tags": [*map(str, body["applied_tags"])]}
        return self.threads[thread_id]

    def lock(self, thread_id, *, archived):
        self.threads[thread_id]["thread_metadata"] |= {"locked": True, "archived": archived}

    def objection(self, method, parts, body):
        """Returns the status and the code with which Discord refuses the request, if it does."""
        moderates = self.gateway.permissions & payloads.MANAGE_THREADS
        match method, *parts:
            case "POST", "channels", forum, "threads":
                applied = [*map(str, body.get("applied_tags", []))]
                tags = [t for t in self.forums[forum]["available_tags"] if t["id"] in applied]
                if not tags:
                    return 400, TAG_REQUIRED
                if any(tag["moderated"] for tag in tags) and not moderates:
                    return 403, NO_PERMISSION
            case _, "channels", thread, *inside if thread in self.threads:
                state = self.threads[thread]["thread_metadata"]
                if state["archived"] and inside and method == "PATCH":
                    return 400, THREAD_ARCHIVED
                if state["locked"] and not moderates:
                    return 403, THREAD_LOCKED
        return None
