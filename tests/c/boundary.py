"""Calls every function of mills.h soundly, then with each argument spoilt in each way.

A spoilt argument must get a status and a message, and no result. A crash ends the test, and Python
says where. A new function is covered once its parameters have sound values here.

Usage: boundary.py LIBRARY
"""

import ctypes as c
import faulthandler
import math
import random
import re
import sys
from pathlib import Path

ROWS = 60
HUGE = 2**63 - 1
CODE = re.sub(r"/\*.*?\*/", "", Path("include/mills.h").read_text(), flags=re.DOTALL)
ENUMERATIONS = set(re.findall(r"typedef int32_t (\w+);", CODE))
SCALARS = {"double": c.c_double, "size_t": c.c_size_t, "uint64_t": c.c_uint64, "void": None}
library = c.CDLL(sys.argv[1])


def declaration(text):
    """The type, without `const` or `struct`, and the name in a declaration."""
    *words, name = re.sub(r"\b(const|struct)\b", "", text).replace("*", " * ").split()
    return "".join(words), name


def c_type(name):
    return c.c_int32 if name in ENUMERATIONS | {"int32_t"} else SCALARS.get(name, c.c_void_p)


FUNCTIONS = {}
for head, listed in re.findall(r"^([\w *]+\bmills_\w+)\(([^()]*)\);", CODE, flags=re.MULTILINE):
    result, function = declaration(head)
    FUNCTIONS[function] = result, [declaration(own) for own in listed.split(",") if own != "void"]
    getattr(library, function).restype = c_type(result)
    getattr(library, function).argtypes = [c_type(kind) for kind, _ in FUNCTIONS[function][1]]


def structure(name):
    body = re.search(rf"typedef struct {name} {{(.*?);\s*}}", CODE, flags=re.DOTALL)[1]
    types = [
        (own, c.c_ssize_t if kind == "ptrdiff_t" else c_type(kind))
        for kind, own in map(declaration, body.split(";"))
    ]
    return type(name, (c.Structure,), {"_fields_": types})


STRUCTURES = {
    f"mills_{name}*": structure(f"mills_{name}")
    for name in ("vector", "matrix", "sparse", "likelihood")
}
kept = []


def address(value):
    kept.append(value)
    return c.addressof(value)


def array(values, kind=c.c_double):
    return address((kind * (len(values) + 1))(*values))


def texts(*values):
    return array(values, c.c_char_p)


def vector(values):
    return {"data": array(values), "len": len(values), "stride": 1}


def matrix(*columns, names=None):
    rows, data = len(columns[0]), array([value for column in columns for value in column])
    return {
        "data": data,
        "rows": rows,
        "cols": len(columns),
        "row_stride": 1,
        "col_stride": rows,
        "names": names,
    }


def invoke(function, values):
    """Calls a function, and gives what it returned and the handles that it made."""
    made, arguments = {}, []
    for kind, name in FUNCTIONS[function][1]:
        value = values.get(name)
        if name not in values and kind.endswith("**"):
            made[kind[:-2]] = c.c_void_p()
            value = c.addressof(made[kind[:-2]])
        elif isinstance(value, dict):
            value = address(STRUCTURES[kind](**value))
        arguments.append(value)
    return getattr(library, function)(*arguments), {kind: own.value for kind, own in made.items()}


def make(function, **values):
    status, made = invoke(function, values)
    assert status == 0, c.string_at(library.mills_error_message(made["mills_error"]))
    return next(iter(made.values()), None)


def handle(kind, **settings):
    """A new handle, with each setter's one argument, or its tuple of them."""
    own = getattr(library, f"mills_{kind}_new")()
    for setter, value in settings.items():
        names = [name for _, name in FUNCTIONS[f"mills_{kind}_set_{setter}"][1]]
        make(
            f"mills_{kind}_set_{setter}",
            **dict(
                zip(names, (own, *(value if isinstance(value, tuple) else (value,))), strict=True)
            ),
        )
    return own


@c.CFUNCTYPE(
    c.c_int32,
    c.c_void_p,
    c.POINTER(c.c_double),
    c.c_size_t,
    c.POINTER(c.c_double),
    c.c_void_p,
    c.c_size_t,
)
def squares(_user, theta, _len, loglik, _scores, rows):
    for row in range(rows):
        loglik[row] = -((theta[0] - row) ** 2)
    return 0


@c.CFUNCTYPE(c.c_int32, c.c_void_p)
def failing(_user):
    return -7


random.seed(1)
x, w, v, e = ([random.gauss(0, 1) for _ in range(ROWS)] for _ in range(4))
chosen = [float(a + b > 0) for a, b in zip(w, v, strict=True)]
y = [1 + a / 2 + b for a, b in zip(x, e, strict=True)]
positive, time = [float(value > 1) for value in y], [math.exp(value) for value in y]
X = matrix(x, names=texts(b"x"))
SPARSE = {
    "values": array(x),
    "row_indices": array(range(ROWS), c.c_int32),
    "col_starts": array([0, ROWS], c.c_int32),
    "rows": ROWS,
    "cols": 1,
    "index_bytes": 4,
    "base": 0,
    "names": texts(b"x"),
}
FIT = make("mills_ols", y=vector(y), x=X)
COX = make("mills_cox", time=vector(time), event=vector(chosen), x=X)
PATH = make(
    "mills_elastic_net",
    y=vector(y),
    x=X,
    family=0,
    alpha=1,
    options=handle("options", random_folds=(3, 1)),
)
ROC = make("mills_roc_curve", y=vector(positive), score=vector(x))

# Sound values, by a parameter's type and name, or else by its name, or else by its type.
SOUND = {
    "y": vector(y),
    "time": vector(time),
    "event": vector(chosen),
    "selected": vector(chosen),
    "treated": vector(chosen),
    "groups": vector(positive),
    "x": X,
    "z": matrix(w),
    "endogenous": matrix(chosen),
    "instruments": matrix(w),
    "mills_sparse* x": SPARSE,
    "double* x": array([0.5] * ROWS),
    "p": array([0.5] * ROWS),
    "mills_vector* lower": vector([-9] * ROWS),
    "mills_vector* upper": vector([9] * ROWS),
    "double lower": -9,
    "double upper": 9,
    "mills_matrix* weights": matrix([0], [1]),
    "values": vector([0]),
    "rho": vector([0.5]),
    "reference": vector([0]),
    "start": vector([0]),
    "likelihood": {"callback": c.cast(squares, c.c_void_p), "rows": ROWS, "names": texts(b"mean")},
    "mills_fit*": FIT,
    "other": make("mills_ols", y=vector(y), x=matrix(x, w, names=texts(b"x", b"w"))),
    "fits": array([FIT], c.c_void_p),
    "mills_path*": PATH,
    "mills_roc*": ROC,
    "rocs": array([ROC], c.c_void_p),
    "mills_table*": make("mills_kaplan_meier", time=vector(time), event=vector(chosen)),
    "data": handle("data", y=vector(y), x=X),
    "profiles": handle("data", x=X),
    "out": array([0] * 2 * ROWS),
    "se": array([0] * ROWS),
    "len": ROWS,
    "n": ROWS,
    "count": 1,
    "step": 0,
    "parameter": 0,
    "lambda": 0.1,
    "target": None,
    "options": None,
    "margins": None,
    "exponents": array([2]),
    "mills_vector*": vector([0.5 + row / 1000 for row in range(ROWS)]),
    "mills_matrix*": X,
    "char*": b"x",
    "char**": texts(b"x"),
    "double": 0.5,
    "size_t": 1,
    "uint64_t": 1,
    "int32_t": 0,
}


def loading(save, **result):
    saved = make(save, **result)
    return {"bytes": library.mills_bytes_data(saved), "len": library.mills_bytes_len(saved)}


SPELLS = {"fit": COX, "data": handle("data", time=vector(time), event=vector(chosen), x=X)}
# What is sound instead for the functions whose names match.
EXCEPTIONS = {
    "logit|probit|firth|poisson|roc_(curve|test)": {"y": vector(positive)},
    "intreg": {"lower": vector(y), "upper": vector(y)},
    "(heckman|treatment|switching)$": {"method": 1},
    "fit_(curves|quantiles|baseline|concordance|ph_test|schoenfeld)": SPELLS,
    "baseline_parameters": {"options": handle("options", baseline=1)},
    "fit_scores": {"len": 2 * ROWS},
    "path_coef": {"len": 2},
    "path_predict": {"data": SOUND["profiles"]},
    "fit_load": loading("mills_fit_save", fit=FIT),
    "path_load": loading("mills_path_save", path=PATH),
    "check_abi": {"major": int(re.search(r"MILLS_ABI_MAJOR (\d+)", CODE)[1])},
}

# The pointers that may be NULL, besides the value of any setter.
OPTIONAL = re.compile(
    r":(options|error|target|se|titles?|labels|reference|exponents)$|_varying:(lower|upper)|_profile:rho"
    r"|kaplan_meier\w*:groups|wald_test:values|fit_margins:margins"
)


def sound(function):
    values = {}
    for kind, name in FUNCTIONS[function][1]:
        if kind.startswith("mills_") and kind.endswith("**") and name not in ("fits", "rocs"):
            continue
        known = [key for key in (f"{kind} {name}", name, kind) if key in SOUND]
        values[name] = 0 if kind in ENUMERATIONS else SOUND[known[0]] if known else None
        if kind == "double" and not isinstance(values[name], (int, float)):
            values[name] = 0.5
    for pattern, instead in EXCEPTIONS.items():
        values |= instead if re.search(pattern, function) else {}
    return values


def spoilt_views(view):
    """Each way to spoil one field of a structure."""
    for field, value in view.items():
        if field in ("data", "values", "row_indices", "col_starts"):
            yield from ({field: None}, {field: value + 1})
        elif field in ("len", "rows", "cols"):
            yield from ({field: HUGE}, {field: 2**64 - 1})
        elif (
            field.endswith("stride")
            and view.get("cols" if "col" in field else "rows", view.get("len")) > 1
        ):
            yield from ({field: HUGE}, {field: -HUGE - 1}, {field: -(2**60)})
        elif field == "names":
            yield from ({field: texts(*[bad] * view.get("cols", 1))} for bad in (b"\xff\xfe", None))
        elif field in ("index_bytes", "base"):
            yield {field: 3}
        elif field == "callback":
            yield from ({field: None}, {field: c.cast(failing, c.c_void_p)})
    rows = "len" if "len" in view else "rows"
    if view[rows] == ROWS and "callback" not in view:
        yield from ({rows: ROWS - 1}, {rows: 0})


def spoilt(function, kind, name, value):
    """Each way to spoil one argument."""
    is_setting = re.match("mills_(options|data)_set", function) and name not in ("options", "data")
    is_receiver = re.match(f"mills_{name}_(set|add)", function)
    if kind.endswith("*") and (
        is_receiver or not (is_setting or OPTIONAL.search(f"{function}:{name}"))
    ):
        yield None
    if isinstance(value, dict) and not is_setting:
        changes = [
            change
            for change in spoilt_views(value)
            if function != "mills_normal_fit" or change != {"len": ROWS - 1}
        ]
        yield from (value | change for change in changes)
    elif kind in ENUMERATIONS:
        yield from (-1, 99, -(2**31))
    elif kind == "char*":
        yield b"\xc3("
    elif kind == "char**":
        yield from (texts(b"\xff"), texts(None))
    elif kind == "double*":
        yield value + 1
    elif name in ("len", "n", "count", "step", "parameter") and not is_setting:
        yield from (HUGE, 2**64 - 1)
        if name == "len":
            yield from (value - 1, 0)
    elif (
        kind == "double" and name not in ("threshold",) and FUNCTIONS[function][1][-1][1] == "error"
    ):
        yield math.nan
    elif name == "options" and not is_receiver:
        extra = {"baseline": 1} if "baseline_parameters" in function else {}
        if "combine" not in function:
            yield handle("options", progress=(c.cast(failing, c.c_void_p), None), **extra)
        yield handle("options", level=7, **extra)


def release(made):
    for kind, own in made.items():
        getattr(library, f"{kind}_free")(own)


def faults_of(function):
    """Yields for each call what was wrong with it, or None."""
    result, parameters = FUNCTIONS[function]
    if result != "mills_status":
        # An accessor has no status. It must bear a null handle, and any position or name.
        nulls = {name: None if kind.endswith("*") else 0 for kind, name in parameters}
        wild = {
            name: {"size_t": 2**64 - 1, "char*": b"\xff", "double": math.nan}.get(
                kind, SOUND.get(kind)
            )
            for kind, name in parameters
        }
        for values in (nulls,) if function.endswith("_free") else (nulls, wild):
            invoke(function, values)
            yield None
        return
    values = sound(function)
    receiver = re.match(r"mills_(options|data|margins)_(set|add)", function)
    values |= {receiver[1]: handle(receiver[1])} if receiver else {}
    status, made = invoke(function, values)
    message = c.string_at(library.mills_error_message(made.get("mills_error")))
    yield f"a sound call failed: {message}" if status else None
    release(made)
    for kind, name in parameters:
        for value in spoilt(function, kind, name, values.get(name)):
            status, made = invoke(function, values | {name: value})
            error = made.pop("mills_error", None)
            message = c.string_at(library.mills_error_message(error)).decode()
            is_explained = parameters[-1][1] != "error" or (
                message and library.mills_error_status(error) == status
            )
            is_right = status not in (0, INTERNAL) and is_explained and not any(made.values())
            yield None if is_right else f"{name} = {value} gave status {status}: {message}"
            release(made | {"mills_error": error})


def borrowed_faults():
    """A view that a setter records is checked by the call that reads it."""
    ones = vector([1] * ROWS)
    readers = {
        "mills_cox": (
            "options",
            {
                "offset": ones,
                "entry": vector([0] * ROWS),
                "strata": ones,
                "clusters": vector(y),
                "start": vector([0]),
            },
        ),
        "mills_elastic_net": (
            "options",
            {
                "lambdas": vector([1]),
                "penalty_factors": vector([1]),
                "folds": vector([row % 3 for row in range(ROWS)]),
            },
        ),
        "mills_kaplan_meier": ("options", {"horizons": vector([1])}),
        "mills_fit_residuals": ("data", {"y": vector(y), "x": X, "weights": ones}),
    }
    for function, (kind, settings) in readers.items():
        for setter, view in settings.items():
            for change in ({}, *spoilt_views(view)):
                given = (settings if kind == "data" else {}) | {setter: view | change}
                status, made = invoke(function, sound(function) | {kind: handle(kind, **given)})
                release(made)
                is_right = status not in (0, INTERNAL) if change else status == 0
                yield (
                    None if is_right else f"{function}: {setter} with {change} gave status {status}"
                )


INTERNAL = int(re.search(r"MILLS_ERROR_INTERNAL (\d+)", CODE)[1])
faulthandler.enable()
outcomes = [
    fault and f"{function}: {fault}" for function in FUNCTIONS for fault in faults_of(function)
]
outcomes += borrowed_faults()
faults = [fault for fault in outcomes if fault]
print(
    *faults, f"{len(outcomes)} calls of {len(FUNCTIONS)} functions, {len(faults)} faults", sep="\n"
)
sys.exit(bool(faults))
