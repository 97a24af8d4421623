"""A short run of each solver, with all that it may carry from step to step."""

POINTS = """
[[source]]
position = [12.3, 15]
{}
[[receiver]]
position = [8.2, 10.5]
to = [24.5, 20]
count = 3
"""
FLAT = """
grid = { cells = [36, 32], size = [36, 32] }
"""
CASES = {
    "heat": """
        grid.cells = [20, 18, 16]
        time.steps = 300
        heat.diffusivity = "1 + x"
        initial.temperature = "sin(9 * x * y) + z"
        boundary = { all = { value = "sin(300 * t) * y" }, z = "periodic" }
        """,
    "poisson": """
        grid.cells = [70, 60]
        poisson = { source = "sin(9 * x * y)", tolerance = 1e-10 }
        boundary.all = { value = "x * y" }
        """,
    "wave": FLAT + """
        time.steps = 600
        wave = { velocity = "1 + x / 99", absorbing_cells = 10 }
        boundary = { all = "absorbing", y_low = "free" }
        """ + POINTS.format("wavelet = 'sin(t / 3)'"),
    "maxwell": FLAT + """
        precision = "f32"
        time.steps = 400
        maxwell = { permittivity = "1 + (x > 20)", cpml_cells = 4 }
        boundary = { all = "cpml", x_low = "pec" }
        """ + POINTS.format("direction = [1, 2, 3]\nwavelet = 'sin(1e8 * t)'"),
    "lbm": FLAT + """
        time = { steps = 400, dt = 0.05 }
        lbm = { viscosity = 0.5, obstacle = "(x - 12)^2 + (y - 15)^2 < 16" }
        boundary = { y = "wall", x_low = { velocity = [1, 0] }, x_high = "outflow" }
        """,
    "euler": FLAT + """
        time.end = 50
        initial = { density = "1 + (x + y < 20)", pressure = "1 + 3 * (x + y < 20)" }
        boundary.all = "reflecting"
        output.scalars_every = 7
        """,
}


def text_of(solver):
    return f'solver = "{solver}"\n' + CASES[solver]
