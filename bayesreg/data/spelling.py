"""A tree as text again, evenly spaced. This is what coefficients are named by."""

from bayesreg.data.syntax import CLOSING, COMPARISONS, INFIX, PREFIX, Node


def quoted(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if name.replace(".", "_").isidentifier() else f"`{name}`"


def spelt(node: Node) -> str:
    """Text that reads back as this tree, without needless brackets."""
    match node.kind:
        case "name" | "quoted":
            return quoted(node.word)
        case "number":
            return node.word
        case "text":
            return repr(node.word)
        case "group":
            return spelt(node.bare)
        case "list":
            return node.word + ", ".join(map(spelt, node.parts)) + CLOSING[node.word]
        case "call":
            return f"{node.word}({', '.join(map(spelt, node.parts))})"
        case "keyword":
            return f"{node.word}={spelt(node.parts[0])}"
        case "prefix":
            return node.word + _operand(node.parts[0], PREFIX[node.word])
    left, right = map(_operand, node.parts, _floors(node))
    return f"{left}:{right}" if node.word == ":" else f"{left} {node.word} {right}"


def _floors(node: Node) -> list[int]:
    """How tightly each side of an operator must hold together to do without brackets."""
    power = INFIX[node.word]
    if node.word == "**":
        return [power + 1, power]
    if node.word in COMPARISONS:
        return [power + 1, power + 1]
    floors = [power, power + 1]
    if node.word in ("&", "|"):  # Python's users bracket comparisons here, and look for them so
        for side, part in enumerate(node.parts):
            if part.kind == "group" and part.bare.is_infix(*COMPARISONS):
                floors[side] = INFIX["+"]
    return floors


def _operand(node: Node, floor: int) -> str:
    node = node.bare
    powers = {"infix": INFIX, "prefix": PREFIX}.get(node.kind)
    return f"({spelt(node)})" if powers and powers[node.word] < floor else spelt(node)
