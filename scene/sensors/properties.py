"""What each armature object keeps for its sensors. Whether input is live is never kept."""

from __future__ import annotations

from typing import Any

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Text

from ...core.live.accelerometers import PORTS
from ...core.live.udp import LOOPBACK
from ..graph import properties as graph_properties
from ..graph.record import variants_by_state
from ..properties.groups import Attachment, Choice, private, property_group, row_index, setting

_PROTOCOLS: list[Choice] = [
    ("osc", "OSC", "Phones, which send to this computer", 0),
    ("dsu", "DSU", "Wiimotes and other controllers, through a DSU (Cemuhook) server", 1),
]


def _label() -> Any:
    def states(owner: Any, context: Context, typed: str) -> list[str]:
        return list(variants_by_state(graph_properties.panel_of(owner.id_data).graph))

    description = "The move's name. It plays the graph's state of that name"
    return setting(StringProperty, "Move", description, search=states)


def _use_usual_port(panel: Any, context: Context) -> None:
    if panel.port in PORTS.values():
        panel.port = PORTS[panel.protocol]


def _panel(take: type) -> type:
    return property_group(
        "WindedSensors",
        {
            "recognizer": private(
                PointerProperty, "Recognizer", "The text that holds it", type=Text
            ),
            "takes": setting(CollectionProperty, "Takes", "Examples to train from", type=take),
            "take_index": row_index("Take", "The take that is highlighted"),
            "label": _label(),
            "seconds": setting(
                FloatProperty,
                "Duration",
                "How long each take is recorded for, after a countdown",
                unit="TIME_ABSOLUTE",
                default=4,
                min=1,
                max=60,
                step=50,
            ),
            "protocol": setting(
                EnumProperty,
                "Protocol",
                "How the sensors send",
                items=_PROTOCOLS,
                update=_use_usual_port,
            ),
            "host": setting(
                StringProperty,
                "Host",
                "OSC: the address to listen at, or 0.0.0.0 for phones on the network. DSU: the"
                " server's address. Any but this computer's own needs Allow Online Access",
                default=LOOPBACK,
            ),
            "port": setting(
                IntProperty,
                "Port",
                "OSC: the UDP port to listen at. DSU: the server's port",
                default=PORTS["osc"],
                min=1,
                max=65535,
            ),
        },
    )


_Take = property_group(
    "WindedSensorTake",
    {
        "label": _label(),
        "samples": private(PointerProperty, "Samples", "The text that holds them", type=Text),
    },
)
_GROUP = Attachment("winded_sensors", _panel(_Take), "Sensors")
panel_of, register, unregister = _GROUP.of, _GROUP.register, _GROUP.unregister
