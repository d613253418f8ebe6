"""Explain Python's and NumPy's errors to a learner. Each is recognised by its message."""

import re
from typing import NamedTuple

from nmslab.check.rules import Symptom
from nmslab.contracts.calling import Outcome


class Explanation(NamedTuple):
    """The explanation of one error. `{0}` and `{1}` stand for the groups of the pattern."""

    id: str
    pattern: str  # searched for in "ErrorClass: message"
    title: str
    why: str


EXPLANATIONS = [
    Explanation(
        "array_as_condition",
        r"truth value of an (?:empty )?array",
        "an array is used as one true or false",
        "`if`, `while`, `and`, `or`, `not`, `max` and `min` need one true or false, and an array "
        "has one for each entry. To work entry by entry, use `&`, `|`, `~`, `np.maximum` or "
        "`np.where`. To get one answer, use `.all()`, `.any()` or `len(...)`.",
    ),
    Explanation(
        "number_as_axis",
        r"(?s)(?:interpreted as an integer|AxisError|scalar index|'axis').*"
        r"np\.(max|min)\((?:[^(),]|\([^()]*\))+,(?! *(?:axis|initial))",
        "`np.{0}` is given two values to compare",
        "`np.{0}` looks inside one array, and reads its second argument as an axis. To compare "
        "two values, use `np.{0}imum(a, b)`, or Python's own `{0}(a, b)`.",
    ),
    Explanation(
        "separate_arrays",
        r"(?s)(?:scalar index|takes 1 positional|as a data type|interpreted as an integer).*"
        r"np\.(concatenate|[hv]?stack|column_stack|array|zeros|ones)\((?![(\[])[^(),]+,(?! *\w+=)",
        "`np.{0}` is given its items one by one",
        "`np.{0}` takes them together, in one list: `np.{0}([a, b])`.",
    ),
    Explanation(
        "float_as_index",
        r"indices must be integers.* not (?:numpy\.)?float|must be of integer|slice indices must be"
        r"|only integers, slices",
        "an index is not an integer",
        "An index must be an integer, so even 2.0 does not work. `/`, `np.zeros`, "
        "`np.append` and `np.array([])` all give floats. A box or a name is not an index either.",
    ),
    Explanation(
        "float_as_count",
        r"'(?:numpy\.)?float\d*' object cannot be interpreted as an integer",
        "a float is used where Python needs an integer",
        "`range`, a size and an axis take integers only. Did you mean another argument, or `//`?",
    ),
    Explanation(
        "array_as_list_index",
        r"only integer scalar arrays|list indices must be integers or slices, not (?:list|tuple)",
        "several values are used where one integer is needed",
        "Only a NumPy array takes a list of indices, a mask or `[:, 0]`. A Python list takes one "
        "integer, and so does `range`. `np.array(...)` turns a list into an array.",
    ),
    Explanation(
        "broadcast",
        r"broadcast\D*(\([\d, ]*\))\D*(\([\d, ]*\))",
        "two arrays have shapes that do not fit together",
        "One has the shape `{0}` and the other `{1}`. NumPy compares shapes from the right, and "
        "each pair of sizes must be equal, or one of the two must be 1.",
    ),
    Explanation(
        "mask_length",
        r"boolean index did not match\D*\d+\D*(\d+)\D*(\d+)",
        "a mask does not have the length of its array",
        "The array has {0} entries and the mask has {1}. Was one of them filtered or sliced "
        "without the other?",
    ),
    Explanation(
        "wrong_shape",
        r"ValueError: (\w+) has shape (\([\d, ]*\))",
        "a function that you call gets an array of the wrong shape",
        "Its argument `{0}` has the shape `{1}`. Does it take one item, or a list of them?",
    ),
    Explanation(
        "too_many_indices",
        r"too many indices.*is ([1-9])-dimensional, but (\d+)",
        "an array gets more indices than it has axes",
        "The array is {0}-dimensional, but it gets {1} indices. One box has the shape `(4,)`, and "
        "so only one axis. A list of boxes has two axes, but `np.array([])` has only one.",
    ),
    Explanation(
        "index_into_number",
        r"invalid index to scalar|is 0-dimensional"
        r"|'(?:int|float|bool|numpy\.\w+)' object is not subscriptable",
        "a single number is used as if it were a list",
        "A `[...]` is used on one number, there or in a function that the line calls. Which "
        "value did you expect to be a list or a box?",
    ),
    Explanation(
        "index_too_large",
        r"index (-?\d+) is out of bounds for axis \d+ with size (\d+)",
        "an index is outside its array",
        "The index is {0}, but the array's length there is {1}. Where does this index come from? "
        "It may belong to another array, or it may not be an index at all.",
    ),
    Explanation(
        "index_too_large",
        r"index out of range|pop from empty",
        "an index is outside its list",
        "The list has no entry there. Is the index meant for another list, or has this one become "
        "shorter, or is it empty?",
    ),
    Explanation(
        "best_of_nothing",
        r"zero-size array|of an empty sequence|arg(?:ument)? is (?:an )?empty",
        "it looks for the largest or smallest entry of an empty list",
        "An empty list has no largest or smallest entry. Should it be empty here? If so, decide "
        "what happens when there is nothing to choose from.",
    ),
    Explanation(
        "unset_name",
        r"UnboundLocalError: .*?'(\w+)'",
        "`{0}` is used before it has a value",
        "The line that sets `{0}` has not run yet. It may come later, or be inside a loop or an "
        "`if` that this input does not enter.",
    ),
    Explanation(
        "undefined_name",
        r"NameError: .*?'(\w+)'",
        "`{0}` is not defined",
        "Python does not know the name `{0}` here. Check its spelling, and run the cell that "
        "defines it. The library's functions need `nmslab.` or `np.` in front.",
    ),
    Explanation(
        "no_attribute",
        r"AttributeError: (?:module )?'([\w.]+)' (?:object )?has no attribute '(\w+)'",
        "`{0}` has no `{1}`",
        "Lists, arrays and dicts have different methods. Check which kind of value comes before "
        "the dot, and the spelling after it.",
    ),
    Explanation(
        "uses_none",
        r"'NoneType'|NoneType object",
        "a value is `None`",
        "A function without `return` gives `None`. So do `sort`, `append`, `reverse` and "
        "`remove`, which change their list in place.",
    ),
    Explanation(
        "unpacking",
        r"(?:too many|not enough) values to unpack \(expected (\d+)",
        "{0} names are given the wrong number of values",
        "The left side has {0} names, so the right side needs exactly {0} items. Unpacking an "
        "array of boxes gives its rows, not its columns.",
    ),
    Explanation(
        "number_as_list",
        r"'(?:int|float|bool|numpy\.\w+)' (?:object is not iterable|has no len)|non-iterable",
        "a single number is used as if it were a list",
        "A loop, `len`, `sum` and `max` of one argument all need several values, but here one of "
        "them gets a single number.",
    ),
    Explanation(
        "list_arithmetic",
        r"(?:unsupported operand|bad operand|not supported between).*'(list|tuple|range)'"
        r"|can only concatenate (list)|multiply (sequence)",
        "a Python list is used as if it were an array",
        "Arithmetic and comparisons work entry by entry only on NumPy arrays. `np.array(...)` "
        "makes one.",
    ),
    Explanation(
        "dict_view",
        r"'dict_(values|keys|items)'",
        "a dict's `.{0}()` is used as if it were a list",
        "You can loop over it, but NumPy and `[...]` need a real list: `list(d.{0}())`.",
    ),
    Explanation(
        "changes_tuple",
        r"'(tuple|range)' object does(?: not|n't) support item",
        "a `{0}` is changed",
        "A `{0}` can be read, but never changed. `list(...)` makes a copy that you can change.",
    ),
    Explanation(
        "caret_as_power",
        r"'bitwise_xor'|for \^:",
        "`^` is used with floats",
        "In Python, `^` compares the bits of integers. A power is written `**`.",
    ),
    Explanation(
        "bitwise_on_floats",
        r"'bitwise_(?:and|or)'|for [&|]:",
        "`&` or `|` is used with floats",
        "Python applies them before `<` and `==`, so each comparison needs its own brackets: "
        "`(a < b) & (c < d)`.",
    ),
    Explanation(
        "missing_key",
        r"KeyError: (.{1,40})",
        "a dict has no key `{0}`",
        "Check the key's spelling, and whether it has been put into the dict yet.",
    ),
    Explanation(
        "array_as_key",
        r"unhashable type: '([\w.]+)'",
        "a `{0}` is used as a dict's key or in a set",
        "Keys must be values that cannot change, such as numbers and tuples. Could you keep its "
        "index instead?",
    ),
    Explanation(
        "array_as_number",
        r"only (?:length-1|size-1|0-dimensional) arrays|setting an array element with a sequence",
        "an array is used where one number is needed",
        "`float`, `int`, the `math` functions and one entry of an array each take one number. "
        "NumPy's own functions, such as `np.log`, take whole arrays.",
    ),
    Explanation(
        "not_in_list",
        r"is not in list|x not in list",
        "it looks for a value that is not in the list",
        "`remove` and `index` take a value, not a position. Has that value been removed already?",
    ),
    Explanation(
        "changed_in_loop",
        r"changed size during iteration",
        "a dict or a set is changed inside the loop over it",
        "Loop over a copy, such as `list(...)` of it, or collect the changes and make them later.",
    ),
    Explanation(
        "not_callable",
        r"'([\w.]+)' object is not callable",
        "it calls a value that is not a function",
        "The value before the `(` is a `{0}`. Did you mean `[`, or does a variable have the "
        "name of a function, such as `max` or `sum`?",
    ),
    Explanation(
        "wrong_arguments",
        r"(\w+)\(\) (?:missing \d+ required|takes |got an unexpected keyword|got multiple values)",
        "`{0}` is called with arguments that it does not take",
        "Compare the call with the `def` line or the help of `{0}`. The check calls your "
        "function with the arguments that the task lists, so keep its first line as given.",
    ),
    Explanation(
        "division_by_zero",
        r"ZeroDivisionError",
        "it divides by zero",
        "The divisor is 0 for this input. Is that a case with a rule of its own, or does a count "
        "start from 0 where it should start from 1?",
    ),
    Explanation(
        "endless_recursion",
        r"RecursionError",
        "the function never stops calling itself",
        "Each call must get a smaller input, and some input must end the calls.",
    ),
    Explanation(
        "refused",
        r"(?s)ValueError: (.{1,200}?)\n.*nmslab\.(\w+)\(",
        "`nmslab.{1}` does not accept its arguments",
        "It says: {0}",
    ),
]


def explained(outcome: Outcome) -> Symptom:
    """The symptom of a crash, with the learner's line that it came from."""
    message = outcome.detail.partition("\n")[0]
    place = f"It stops at `{outcome.line}`. " if outcome.line else ""
    for known in EXPLANATIONS:
        if match := re.search(known.pattern, f"{message}\n{outcome.line}"):
            title, why = (text.format(*match.groups()) for text in (known.title, known.why))
            return Symptom(known.id, title, place + why)
    return Symptom(outcome.error, f"it stops with `{message:.120}`", place.strip())
