"""``solver="auto"``, the default solver of Eq. (7). It is this library's method, not the paper's.

Outline
-------
1. ``factored.py`` writes M = LL', which makes M positive semidefinite without a projection [1]. It handles
   the hinge by the augmented Lagrangian method [2]: each round minimises a smoothed objective over L, then
   takes the slopes of the smoothed hinge as the new multipliers beta. A round uses only the working set, the
   pairs near their bounds, and L keeps only as many columns as M needs.
2. ``lbfgs.py`` does that minimisation, by preconditioned L-BFGS [3, chapter 7]. The objective and the
   preconditioner are in ``smoothed.py``.
3. The first digits of the duality gap come cheaply in this way, and the last ones slowly. Once operation
   counts say that it is cheaper, ``interior.py`` finishes on the working set with a primal-dual
   interior-point method [4, 5], which needs about ten steps whatever C and the data's scale are. Its linear
   algebra is in ``interior_algebra.py``.
4. ``solve.py`` decides between the rounds and the finish, and adds any pair that the working set wrongly
   lacks.
5. With more than 200 features there are usually fewer pairs than entries of M. Then ``newton.py`` goes first,
   with a semismooth Newton method on the dual [6]. If that stalls, the rounds take over.

The constants here affect only the speed. Whether a run has converged is decided by ``certificate.py``, from
all pairs, in the same way as for the paper's solvers.

References
----------
.. [1] S. Burer and R. Monteiro, "A nonlinear programming algorithm for solving semidefinite programs via
   low-rank factorization", Mathematical Programming 95, 2003.
.. [2] R. T. Rockafellar, "Augmented Lagrangians and applications of the proximal point algorithm in convex
   programming", Mathematics of Operations Research 1, 1976.
.. [3] J. Nocedal and S. Wright, Numerical Optimization, 2nd edition, Springer, 2006.
.. [4] S. Mehrotra, "On the implementation of a primal-dual interior point method", SIAM Journal on
   Optimization 2, 1992.
.. [5] M. Todd, K.-C. Toh and R. Tütüncü, "On the Nesterov-Todd direction in semidefinite programming", SIAM
   Journal on Optimization 8, 1998.
.. [6] H. Qi and D. Sun, "A quadratically convergent Newton method for computing the nearest correlation
   matrix", SIAM Journal on Matrix Analysis and Applications 28, 2006.
"""
