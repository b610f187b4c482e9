"""Every search again, as plain float64 loops over individuals written from the formulas.

They share nothing with the engine but its stream of random numbers, which they draw in the same
order. Each must ask for the scores of the same points as the search that it checks.
"""

from math import cos, exp, floor, log, pi, sin, sqrt

import numpy as np
from numpy.linalg import norm

from engine.optimisers.searches.draws import Draws


class Run:
    def __init__(self, search, function, lb, ub, seed):
        self.search, self.function, self.lb, self.ub = search, function, lb, ub
        self.n, self.d = search.population, len(lb)
        self.draws = Draws(np.random.default_rng(seed), lb.dtype)
        self.U, self.V, self.Z = self.draws.uniform, self.draws.signed, self.draws.normal
        self.clock = [(t, t / search.iterations) for t in range(search.iterations)]
        self.asked, self.g, self.fg, self.tabu_list = [], None, np.inf, []

    def evaluate(self, points):
        """A (point, score) pair for each of the points, clipped."""
        pairs = []
        for point in points:
            x = np.clip(point, self.lb, self.ub)
            f = float(self.function(x))
            if f < self.fg:
                self.g, self.fg = x, f
            self.asked.append(x)
            pairs.append((x, f))
        return pairs

    def random_points(self, count):
        return [self.lb + (self.ub - self.lb) * u for u in self.U(count, self.d)]

    def start(self):
        return self.evaluate(self.random_points(self.n))

    def opposition_start(self):
        points = self.random_points(self.n)
        return rank(self.evaluate(points + [self.lb + self.ub - x for x in points]))[: self.n]

    def greedy(self, members, trials):
        return [better(*pair) for pair in zip(members, self.evaluate(trials), strict=True)]

    def try_for_best(self, members, trials):
        owner = np.argmin(scores(members))
        for pair in self.evaluate(trials):
            members[owner] = better(members[owner], pair)


def score(pair):
    return pair[1]


def better(old, new):
    return new if score(new) < score(old) else old


def rank(pairs):
    return sorted(pairs, key=score)


def scores(pairs):
    return [f for _, f in pairs]


def centre(pairs):
    return sum(x for x, _ in pairs) / len(pairs)


def unit(v):
    return v / norm(v) if norm(v) else v


def de_rates(run, count):
    s = run.search
    return [(0.5, 0.9) if s.adaptive_rates else (s.difference_scale, s.crossover_rate)] * count


def de_sweep(run, members, rates):
    n, tried, trials = len(members), list(rates), []
    if run.search.adaptive_rates:
        for i, (fresh, chance) in enumerate(zip(run.U(n, 2), run.U(n, 2), strict=True)):
            scale = 0.1 + 0.9 * fresh[0] if chance[0] < 0.1 else rates[i][0]
            tried[i] = scale, fresh[1] if chance[1] < 0.1 else rates[i][1]
    partners, u, forced = run.draws.partners(n, 3), run.U(n, run.d), run.draws.indices(run.d, n)
    for i, (x, _) in enumerate(members):
        a, b, c = (members[r][0] for r in partners[:, i])
        scale, rate = tried[i]
        v = a + scale * (b - c)
        trials.append([v[j] if u[i, j] < rate or j == forced[i] else x[j] for j in range(run.d)])
    after = run.greedy(members, trials)
    for i in range(n):
        if after[i] is not members[i]:
            rates[i] = tried[i]
    return after


def de(run):
    members, rates = run.start(), de_rates(run, run.n)
    for _ in run.clock:
        members = de_sweep(run, members, rates)


def wolf_move(run, wolves, seen, s):
    leaders = rank({tuple(x): (x, f) for x, f in seen}.values())[:3]
    shape = len(leaders), len(wolves), run.d
    u, v, a = run.U(*shape), run.V(*shape), 2 * (1 - s)
    return [
        sum(L - a * v[k, i] * abs(2 * u[k, i] * L - x) for k, (L, _) in enumerate(leaders))
        / len(leaders)
        for i, (x, _) in enumerate(wolves)
    ]


def gwo(run, repair=lambda x: x):
    seen = wolves = run.evaluate(map(repair, run.random_points(run.n)))
    for _, s in run.clock:
        wolves = run.evaluate(map(repair, wolf_move(run, wolves, seen, s)))
        seen = seen + wolves


def igwo(run):
    def repair(x):
        whole = [round(abs(value)) for value in x]
        return [
            c if lb <= c <= ub else lb + ub - min(max(c, lb), ub)
            for c, lb, ub in zip(whole, run.lb, run.ub, strict=True)
        ]

    gwo(run, repair)


def degwo(run):
    mode, pack = run.search.mode, run.start()
    half = run.n // 2
    evolving, wolves = (slice(half), slice(half, None)) if mode == "parallel" else [slice(None)] * 2
    seen, rates = list(pack), de_rates(run, len(pack[evolving]))
    for _, s in run.clock:
        if mode != "serial" or s < 0.5:
            pack[evolving] = de_sweep(run, pack[evolving], rates)
            seen += pack[evolving]
        if mode != "serial" or s >= 0.5:
            record, share = run.fg, (s - 0.5) / 0.5 if mode == "serial" else s
            pack[wolves] = run.evaluate(wolf_move(run, pack[wolves], seen, share))
            seen += pack[wolves]
            if mode == "parallel" and run.fg < record:
                pack[np.argmax(scores(pack[evolving]))] = run.g, run.fg


def particles(pairs):
    return [x for x, _ in pairs], [0 * x for x, _ in pairs], list(pairs)


def fly(run, x, v, p, w):
    u, limit = run.U(2, run.n, run.d), 0.2 * (run.ub - run.lb)
    for i in range(run.n):
        pull = 1.49 * u[0, i] * (p[i][0] - x[i]) + 1.49 * u[1, i] * (run.g - x[i])
        v[i] = np.clip(w * v[i] + pull, -limit, limit)
        x[i] = np.clip(x[i] + v[i], run.lb, run.ub)
    p[:] = run.greedy(p, x)


def pso(run):
    swarm = particles(run.start())
    for _ in run.clock:
        fly(run, *swarm, 0.8)


def ipso(run):
    swarm, checked = particles(run.start()), run.fg
    for t, s in run.clock:
        if run.search.hand_over and s >= 0.8:
            break
        fly(run, *swarm, 0.8)
        if t % 8 < 7:
            continue
        if checked - run.fg <= run.search.stall_gain * run.fg:
            newcomers = particles(run.evaluate(run.random_points(round(run.n / 5))))
            swarm = [old + new for old, new in zip(swarm, newcomers, strict=True)]
            f = scores(swarm[2])
            S = [sum(abs(a - b) for b in f) for a in f]
            P = [0.7 / a / sum(1 / b for b in f) + 0.3 * S[i] / sum(S) for i, a in enumerate(f)]
            P[np.argmin(f)] = np.inf
            kept = sorted(sorted(range(len(f)), key=lambda i: -P[i])[: run.n])
            swarm = [[part[i] for i in kept] for part in swarm]
        checked = run.fg


def tabu(run, members, s):
    r = 0.1 * (run.ub - run.lb) * 1e-4**s
    near = [np.clip(run.g + r * v, run.lb, run.ub) for v in run.V(10, run.d)]
    new = [y for y in near if not any(all(abs(y - z) <= 0.1 * r) for z in run.tabu_list[-10:])]
    run.try_for_best(members, new)
    run.tabu_list += new


def ipso_ts(run):
    x, v, p = particles(run.start())
    for _, s in run.clock:
        fly(run, x, v, p, 0.9 - 0.5 * s)
        if run.U(1)[0] < s:
            run.try_for_best(p, [run.g + 0.1 * (run.ub - run.lb) * (1 - s) * run.Z(run.d)])
        if s >= 0.7:
            tabu(run, p, s)


def couples(run, members):
    def spin(u):
        left = u * sum(1 / f for f in scores(members))
        for member in members:
            left -= 1 / score(member)
            if left <= 0:
                break
        return member

    return [(spin(a), spin(b)) for a, b in run.U(2, (run.n + 1) // 2).T]


def next_generation(run, children):
    elite = run.g, run.fg
    members = run.evaluate(children[: run.n])
    members[np.argmax(scores(members))] = elite
    return members


def ga(run):
    members = run.start()
    for _ in run.clock:
        chosen, first, second = couples(run, members), [], []
        for ((a, _), (b, _)), (chance, u) in zip(chosen, run.U(2, len(chosen)).T, strict=True):
            weight = u if chance < 0.8 else 1
            first.append(weight * a + (1 - weight) * b)
            second.append(weight * b + (1 - weight) * a)
        children, genes = first + second, np.argwhere(run.U(run.n, run.d) < 0.05)
        for (i, j), u in zip(genes, run.U(len(genes)), strict=True):
            children[i][j] = run.lb[j] + u * (run.ub[j] - run.lb[j])
        members = next_generation(run, children)


def gdga(run):
    B, k = run.search.size_bits, 0.1
    members = run.evaluate([*x[:B].round(), *x[B:]] for x in run.random_points(run.n))
    F0 = 1 / run.fg
    for _ in run.clock:
        chosen, F = couples(run, members), [1 / f for f in scores(members)]
        m = len(chosen)
        mating, cuts = run.U(m) < 0.8, 1 + run.draws.indices(B - 1, m)
        flipping, flipped = run.U(2 * m) < 0.1, run.draws.indices(B, 2 * m)
        chance, u = run.U(2 * m, run.d), run.U(2 * m, run.d)
        children = []
        for i, ((a, fa), (b, fb)) in enumerate(chosen + [pair[::-1] for pair in chosen]):
            x = a.copy()
            if mating[i % m]:
                weight = np.clip(exp(-max(1 / fa, 1 / fb) / F0), 0.1, 0.9)
                x[B:] = weight * a[B:] + (1 - weight) * b[B:]
                x[cuts[i % m] : B] = b[cuts[i % m] : B]
            if flipping[i]:
                x[flipped[i]] = 1 - x[flipped[i]]
            Pm = np.clip(k * (max(F) - 1 / fa) / (max(F) - np.mean(F)), 0.01, k)
            for j in range(B, run.d):
                if chance[i, j] < Pm:
                    X1 = run.lb[j] + (x[j] - run.lb[j]) * exp(-Pm)
                    X2 = run.ub[j] - (run.ub[j] - x[j]) * exp(-Pm)
                    x[j] = X1 + u[i, j] * (X2 - X1)
            children.append(x)
        members = next_generation(run, children)


def golden_sine(run, members):
    d = (sqrt(5) - 1) / 2
    x1, x2 = -pi + (1 - d) * 2 * pi, -pi + d * 2 * pi
    trials = [
        x * abs(sin(2 * pi * u1)) - pi * u2 * sin(2 * pi * u1) * abs(x1 * run.g - x2 * x)
        for (x, _), (u1, u2) in zip(members, run.U(2, run.n).T, strict=True)
    ]
    return run.greedy(members, trials)


def lso(run):
    pride, adults = run.start(), max(3, round(0.2 * run.n))
    for t, s in run.clock:
        pride = pride if t % 10 else rank(pride)
        af, ac = 0.1 * np.mean(run.ub - run.lb) * exp(-30 * s) ** 10, 1 - s
        if run.search.nonlinear_factor:
            c = exp(0.753 / 0.55) - 1
            ac = 1 - 0.55 * log(1 + c * s / 0.7) if s <= 0.7 else 0.247 * (1 - s) / 0.3
        companions = 1 + run.draws.partners(adults - 1)[0]
        mothers = 1 + run.draws.indices(adults - 1, run.n - adults)
        habits, z = run.draws.indices(3, run.n - adults), run.Z(run.n, run.d)
        p, g = [x for x, _ in pride], run.g
        moves = [g * (1 + z[0] * abs(p[0] - g))]
        for i, companion in enumerate(companions, start=1):
            moves.append((p[i] + p[companion]) / 2 * (1 + af * z[i]))
        for i, (mother, habit) in enumerate(zip(mothers, habits, strict=True), start=adults):
            m = [g, p[mother], run.lb + run.ub - g][habit]
            moves.append((m + p[i]) / 2 * (1 + ac * z[i]))
        pride = run.greedy(pride, moves)
        if run.search.tabu_search:
            tabu(run, pride, s)
        if run.search.golden_sine:
            pride = golden_sine(run, pride)


def gsaso(run):
    atoms, v, n = run.start(), run.random_points(run.n), run.n
    for _, s in run.clock:
        f = scores(atoms)
        masses = [exp(-(fi - min(f)) / (max(f) - min(f))) for fi in f]
        best = rank(atoms)[: min(n, floor(n - (n - 2) * sqrt(s)) + 1)]
        pair_u, u = run.U(n, len(best)), run.U(n, run.d)
        for i, (x, _) in enumerate(atoms):
            E = 0
            for j, (y, _) in enumerate(best):
                h = norm(y - x) / max(norm(x - centre(best)), 1e-100)
                h = np.clip(h, 1.1 + 0.1 * sin(pi * s / 2), 1.24)
                E += pair_u[i, j] * (1 - s) ** 3 * (6 * h**-7 - 12 * h**-13) * unit(y - x)
            force = exp(-20 * s) * (50 * E + 0.2 * (run.g - x))
            v[i] = u[i] * v[i] + force / (masses[i] / sum(masses))
        record = run.fg
        atoms = run.evaluate([x + v[i] for i, (x, _) in enumerate(atoms)])
        if run.fg == record:
            atoms[run.draws.indices(n, 1)[0]] = run.g, run.fg
        atoms = golden_sine(run, atoms)


def qbsa(run):
    x, _, bests = particles(run.start())
    n = run.n
    for t, s in run.clock:
        p, F, mean = [point for point, _ in bests], scores(bests), centre(bests)
        if t % 10 == 9:
            lots = run.U(n)
            lots[np.argmin(F)] = 0
            producers = sorted(range(n), key=lots.__getitem__)[: n // 2]
            followed, u, z = run.draws.indices(n // 2, n), run.U(n), run.Z(n // 2)
            for i in range(n):
                if i in producers:
                    x[i] = x[i] * (1 + z[producers.index(i)])
                else:
                    x[i] = x[i] + (0.5 + 0.4 * u[i]) * (p[producers[followed[i]]] - x[i])
        else:
            (chance, appetite), (mix, side, reach) = run.U(2, n), run.U(3, n, run.d)
            others, u, v = run.draws.partners(n)[0], run.U(n), run.V(n)
            for i, k in enumerate(others):
                if chance[i] < 0.8 + 0.2 * appetite[i]:
                    leap = (1 - 0.5 * s) * abs(mean - x[i]) * np.log(1 / reach[i])
                    x[i] = mix[i] * p[i] + (1 - mix[i]) * run.g + np.sign(2 * side[i] - 1) * leap
                else:
                    A1, A2 = exp(-n * F[i] / sum(F)), exp(np.sign(F[i] - F[k]) * n * F[k] / sum(F))
                    x[i] = x[i] + A1 * u[i] * (mean - x[i]) + A2 * v[i] * (p[k] - x[i])
        x = [np.clip(point, run.lb, run.ub) for point in x]
        bests = run.greedy(bests, x)


def awoa(run):
    pod = run.opposition_start() if run.search.opposition_start else run.start()
    for _, s in run.clock:
        (v, turn), (u, chance) = run.V(2, run.n), run.U(2, run.n)
        strangers, moves, g = run.draws.indices(run.n, run.n), [], run.g
        w = 0.9 - 0.5 * s if run.search.adaptive_weight else 1
        for i, (x, _) in enumerate(pod):
            A, C = 2 * (1 - s) * v[i], 2 * u[i]
            if chance[i] < 0.5:
                moves.append(g + w * abs(g - x) * exp(turn[i]) * cos(2 * pi * turn[i]))
            else:
                L = g if abs(A) < 1 else pod[strangers[i]][0]
                moves.append(L - w * A * abs(C * L - x))
        pod = run.evaluate(moves)


def akh(run):
    herd, food, n = run.opposition_start(), [(None, np.inf)], run.n
    induced, foraging = np.zeros((2, n, run.d))
    for _, s in run.clock:
        food = run.greedy(food, [sum(x / f for x, f in herd) / sum(1 / f for _, f in herd)])
        u, v, chance = run.U(n), run.V(n, run.d), run.U(n, run.d)
        donors, span, w = run.draws.indices(n, n), max(scores(herd)) - run.fg, 0.9 - 0.8 * s
        moves = []
        for i, (x, f) in enumerate(herd):
            others = herd[:i] + herd[i + 1 :]
            sight = np.mean([norm(y - x) for y, _ in others]) / 5
            neighbours = [(y, fy) for y, fy in others if norm(y - x) < sight][:4]
            to_best, to_food, *to_neighbours = (
                (f - fy) / span * unit(y - x) for y, fy in [(run.g, run.fg), *food, *neighbours]
            )
            induced[i] = w * induced[i] + 0.01 * (sum(to_neighbours) + 2 * (1 + u[i] * s) * to_best)
            foraging[i] = w * foraging[i] + 0.02 * 2 * (1 - s) * to_food * (score(food[0]) < f)
            crossed = np.where(chance[i] < 0.2 * (1 - (f - run.fg) / span), herd[donors[i]][0], x)
            speed = induced[i] + foraging[i] + 0.005 * (1 - s) * v[i]
            moves.append(crossed + 0.5 * np.mean(run.ub - run.lb) * speed)
        herd = run.greedy(herd, moves)


def asos(run):
    members, n = run.opposition_start(), run.n
    for _, s in run.clock:
        x = [point for point, _ in members]
        partners, chance, u = run.draws.partners(n)[0], run.U(2, n), run.U(2, n, run.d)
        owners, moves = [*range(n), *partners], []
        for side in range(2):
            for i, j in enumerate(partners):
                benefit = 2 if chance[side, i] < 0.5 * (1 - s) else 1
                moves.append(x[(i, j)[side]] + u[side, i] * (run.g - benefit * (x[i] + x[j]) / 2))
        for owner, pair in zip(owners, run.evaluate(moves), strict=True):
            members[owner] = better(members[owner], pair)

        x = [point for point, _ in members]
        partners, v = run.draws.partners(n)[0], run.V(n, run.d)
        members = run.greedy(members, [x[i] + v[i] * (run.g - x[partners[i]]) for i in range(n)])

        parasites = [members[i][0].copy() for i in run.draws.partners(n)[0]]
        rate, u, forced = run.U(n), run.U(n, run.d), run.draws.indices(run.d, n)
        for i, fresh in enumerate(run.random_points(n)):
            for j in range(run.d):
                if u[i, j] < rate[i] or j == forced[i]:
                    parasites[i][j] = fresh[j]
        members = run.greedy(members, parasites)
