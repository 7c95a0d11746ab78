"""Drives `deflake mcp` with the protocol's official SDK: mcp_client.py CALLS_AS_JSON PROGRAM ARGUMENT…

It prints what came of each call. A call is a tool and its arguments, and to cancel it, a file whose coming shows when.
"""

import json
import os
import sys

import anyio
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client


async def call(session, name, arguments):
    notes = []

    async def note(progress, total, message):
        notes.append(message)

    try:
        result = await session.call_tool(name, arguments, progress_callback=note)
    except McpError as error:
        return {"refused": error.error.code}
    return {"text": result.content[0].text, "is_error": result.isError, "notes": notes}


async def cancel(session, name, arguments, path):
    """The link beside the file has the id of a process that the call has started, and that must end."""
    async with anyio.create_task_group() as group:
        request = session._request_id
        group.start_soon(call, session, name, arguments)
        while not os.path.exists(path):
            await anyio.sleep(0.02)
        await session.send_ping()
        word = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=request))
        await session.send_notification(types.ClientNotification(word))
        while os.path.exists(f"/proc/{os.readlink(path + '.pid')}/cwd"):
            await anyio.sleep(0.02)
        group.cancel_scope.cancel()
    return {"cancelled": True}


async def main(calls, program, *arguments):
    server = StdioServerParameters(command=program, args=list(arguments), env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        results = [[tool.name for tool in (await session.list_tools()).tools]]
        for name, given, *path in json.loads(calls):
            results.append(await (cancel(session, name, given, *path) if path else call(session, name, given)))
    print(json.dumps(results))


anyio.run(main, *sys.argv[1:])
