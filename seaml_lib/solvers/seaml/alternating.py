def solve_alternating(problem, certificate, start, accelerate=True):
    raise NotImplementedError
