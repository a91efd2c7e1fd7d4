"""One of Graft's models as onnxscript sees it, kept up to date by the changes that Graft sends."""

import bisect
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from onnxscript import ir

from graft_helper.tensors import decode_attribute, decode_tensor
from graft_helper.trial import Node, Value

Json = dict[str, Any]


def set_type(value: Any, known: list[Any] | None) -> None:
    element, sizes = known or (0, None)
    value.type = ir.TensorType(ir.DataType(element)) if element else None
    value.shape = None if sizes is None else ir.Shape(sizes, frozen=True)


class Mirror:
    def __init__(self) -> None:
        self.graphs: dict[int, Any] = {0: ir.Graph([], [], nodes=[])}
        self.model = ir.Model(self.graphs[0], ir_version=0)
        self.values: dict[int, Any] = {}
        self.nodes: dict[int, Any] = {}
        self.ids: dict[Any, int] = {}
        self.functions: dict[Any, Any] = {}
        # What Graft knows of a value, where the file does not say it.
        self.inferred: dict[Any, list[Any]] = {}
        # For each graph, the order and the id of its nodes, sorted.
        self.orders: dict[Any, list[tuple[int, int]]] = {}
        self.keys: dict[int, tuple[int, int]] = {}

    def container_of(self, node: Any) -> Any:
        return self.functions.get(node.graph, node.graph)

    def update(self, changes: Json) -> None:
        self.model.ir_version = changes["ir_version"]
        for item in changes["graphs"]:
            self.open_graph(item)
        for number in [*changes["gone"], *(item["id"] for item in changes["nodes"])]:
            self.remove_node(number)
        for item in changes["values"]:
            self.set_value(item)
        for item in changes["nodes"]:
            self.add_node(item)
        for item in changes["graphs"]:
            graph = self.graphs[item["id"]]
            graph.inputs.extend(self.values[number] for number in item["inputs"])
            # A body may hand on an outer value, which a graph of onnxscript's cannot own.
            graph.outputs.extend(self.value(number) or ir.Value(name="") for number in item["outputs"])

    def value(self, number: int | None) -> Any:
        return None if number is None else self.values[number]

    def open_graph(self, item: Json) -> None:
        if item["id"] not in self.graphs:
            self.graphs[item["id"]] = ir.Graph([], [], nodes=[])
        graph = self.graphs[item["id"]]
        graph.name = item["name"]
        graph.inputs.clear()
        graph.outputs.clear()
        graph.opset_imports.clear()
        graph.opset_imports.update(item["opsets"])
        if function := self.functions.pop(graph, None):
            self.model.functions.pop(function.identifier(), None)
        if "function" in item:
            function = self.functions[graph] = ir.Function(*item["function"], graph=graph, attributes=())
            self.model.functions[function.identifier()] = function

    def remove_node(self, number: int) -> None:
        if (node := self.nodes.pop(number, None)) is None:
            return
        orders = self.orders[node.graph]
        del orders[bisect.bisect_left(orders, self.keys.pop(number))]
        del self.ids[node]
        for slot in range(len(node.inputs)):
            node.replace_input_with(slot, None)
        node.graph.remove(node)
        # Graft's rewrites keep a value and give it another producer, for which onnxscript has no call.
        for output in node.outputs:
            output._producer = output._index = None

    def set_value(self, item: Json) -> None:
        if item["id"] not in self.values:
            self.values[item["id"]] = Value(name=item["name"])
        value = self.values[item["id"]]
        self.ids[value] = item["id"]
        initializers = self.graphs[item["graph"]].initializers
        if initializers.get(value.name) is value:
            del initializers[value.name]
        set_type(value, item.get("type"))
        self.inferred.pop(value, None)
        if "inferred" in item:
            self.inferred[value] = item["inferred"]
        value.const_value = decode_tensor(item["tensor"]) if "tensor" in item else None
        if item.get("initializer") and value.name:
            initializers[value.name] = value

    def add_node(self, item: Json) -> None:
        node = self.nodes[item["id"]] = Node(
            item["domain"],
            item["op"],
            [self.value(number) for number in item["inputs"]],
            [decode_attribute(attribute, self.graphs) for attribute in item["attributes"]],
            overload=item["overload"],
            outputs=[self.value(number) or ir.Value(name="") for number in item["outputs"]],
            name=item["name"],
            metadata_props=item["metadata"],
        )
        self.ids[node] = item["id"]
        graph = self.graphs[item["graph"]]
        orders = self.orders.setdefault(graph, [])
        key = self.keys[item["id"]] = (item["order"], item["id"])
        position = bisect.bisect(orders, key)
        if position == len(orders):
            graph.append(node)
        else:
            graph.insert_before(self.nodes[orders[position][1]], node)
        orders.insert(position, key)

    @contextlib.contextmanager
    def with_inferred_types(self, values: Iterable[Any]) -> Iterator[None]:
        old = {value: (value.type, value.shape) for value in values if value in self.inferred}
        for value in old:
            set_type(value, self.inferred[value])
        try:
            yield
        finally:
            for value, (kind, shape) in old.items():
                value.type, value.shape = kind, shape
