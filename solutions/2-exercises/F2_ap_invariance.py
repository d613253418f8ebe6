# %% [markdown]
# # F2 · What AP cannot see
#
# Average precision (AP) is computed from scores, yet it hardly looks at them. After this notebook you will be able to
#
# - prove which changes to the scores leave AP as it is;
# - break the claim by weakening one word of it;
# - work out 11-point AP by hand, and write it.
#
# **About 45 minutes · 14 points.** Proof, difficulty 2 of 3.

# %%
import numpy as np

import nmslab
from nmslab import check, scenes, widgets

# %% [markdown]
# ## From scores to AP
#
# There are four steps, for an image with $M$ real objects (the **ground truth**).
#
# 1. **Rank** the detections: higher score first, then larger area, then smaller index.
# 2. **Match.** In rank order, each detection takes the unused ground-truth box of highest IoU, if that IoU is at least $\tau_{\text{IoU}}$ (0.5 here). Then it is a hit; otherwise it is a false alarm.
# 3. **Count.** With $\text{TP}_k$ hits among the first $k$, precision is $p_k = \text{TP}_k / k$ and recall is $r_k = \text{TP}_k / M$.
# 4. **Sum.** All-point AP is $\sum_k (r_k - r_{k-1}) \max_{j \ge k} p_j$, with $r_0 = 0$.
#
# **Guess first.** Below, detection E is a hit with a score of 0.7. Will AP fall if that score drops to 0.65? And to 0.55? Click E and try both.

# %%
six = scenes.six_detections()
widgets.Curve(six)

# %% [markdown]
# <details><summary>What happened</summary>
#
# At 0.65, nothing. At 0.55 E slips behind the false alarm F, and AP falls to 0.7222.
#
# </details>

# %% facts=true
def ap_with_e_at(score):
    scores = np.where(np.arange(6) == 4, score, six.scores)
    return nmslab.all_point_ap(*nmslab.match_detections(six.boxes, scores, six.gt_boxes), 3)


says("a hit with a score of 0.7", six.scores[4])
assert ap_with_e_at(0.65) == ap_with_e_at(0.7)
says("AP falls to 0.7222", ap_with_e_at(0.55))

# %% [markdown]
# Now change all the scores at once. As given, they lie between 0.6 and 0.95. Imagine a shy twin of this detector: the same boxes, but every score raised to the tenth power, so that 0.6 becomes 0.006.
#
# **Guess first.** Is the twin's AP lower, higher or the same? Run the cell, then try transforms of your own in its last line.

# %%
def report(scores):
    """Print the rank and the AP of the six detections under these scores."""
    tp, order = nmslab.match_detections(six.boxes, scores, six.gt_boxes)
    names = " ".join(scenes.box_name(index) for index in order)
    ap = nmslab.all_point_ap(tp, order, len(six.gt_boxes))
    print(f"rank {names}   AP {ap:.4f}   scores {np.round(scores, 3)}")


report(six.scores)
report(six.scores**10)

# %% [markdown]
# <details><summary>What happened</summary>
#
# The same, to the last digit: 34/45. Every score fell, but none overtook another.
#
# </details>

# %% [markdown]
# ## Which changes are safe? (2 points)
#
# One example proves little. Take *any* set of images whose scores $s$ are distinct and lie strictly between 0 and 1. Their AP comes from one ranking of all their detections. Which of these changes are **certain** to leave its AP alone?

# %% facts=true
says("between 0.6 and 0.95", six.scores.min(), six.scores.max())
says("0.6 becomes 0.006", six.scores[5], six.scores[5] ** 10)
for scores in (six.scores, six.scores**10):
    tp, order = nmslab.match_detections(six.boxes, scores, six.gt_boxes)
    says("last digit: 34/45", nmslab.all_point_ap(tp, order, 3))

# %% answer="safe_transforms"
safe_transforms = {  # True if AP cannot change, False if it can
    "logarithm": ...,  # log(s), which is negative
    "complement": ...,  # 1 - s
    "shrink": ...,  # s / 100 + 0.5
    "round": ...,  # s rounded to one decimal
    "per_image": ...,  # s / (2 * the top score in its image)
}
### BEGIN SOLUTION
# The logarithm and the shrinking keep every pair of scores in order. The complement reverses the
# order, and rounding makes ties. Scaling per image keeps the order within each image, but is not
# one function of s: detections of different images can change places.
safe_transforms = {"logarithm": True, "complement": False, "shrink": True, "round": False, "per_image": False}
### END SOLUTION

# %% check="safe_transforms"
check.safe_transforms(safe_transforms)

# %% [markdown]
# ## Prove it (3 points, marked by hand)
#
# A function $f$ is **strictly increasing** if $s < t$ implies $f(s) < f(t)$.
#
# > **Claim.** Let the scores $s_1, \dots, s_D$ of an image's detections be distinct, and let $f$ be strictly increasing. Replacing each $s_i$ by $f(s_i)$ leaves all-point AP unchanged.
#
# Prove the claim in the next cell; a few lines for each step will do. Follow the four steps, and ask of each what it depends on. Take care over matching, where a detection's fate depends on those before it. Say where you use the word *strictly*.

# %% [markdown] written="invariance_proof" points=3
# ### BEGIN SOLUTION
# **Same rank.** Take any two detections. Their scores differ, say $s_i < s_j$, and because $f$ is *strictly* increasing, $f(s_i) < f(s_j)$. So every pair keeps its order, no tie arises, and the ranked list is the same.
#
# **Same matching**, by induction along that list. Before the first detection, no ground-truth box is used in either run. If the same boxes are used before the $k$-th detection, it faces the same candidates with the same IoUs, which depend on coordinates alone. So it takes the same box or none, and the same boxes are used after it.
#
# **Same AP.** Hence every $\text{TP}_k$ is the same. As $M$ is unchanged, so is every $p_k$ and $r_k$, and AP is a function of these alone. ∎
#
# **Rubric.** 1 point: the rank is unchanged, with strictness used to rule out new ties. 1 point: the matching is unchanged because it depends only on the rank and the boxes (a clear step-by-step argument is as good as a formal induction). 1 point: so the curve, and with it AP, is unchanged. Examples alone earn nothing.
# ### END SOLUTION

# %% [markdown]
# ## Break it (2 points)
#
# Now weaken the claim. A **non-decreasing** $f$ promises only that $s < t$ implies $f(s) \le f(t)$. No score overtakes another, so surely AP is still safe?
#
# | | A | B | C | D | E | F |
# |:--|:--|:--|:--|:--|:--|:--|
# | score | 0.95 | 0.9 | 0.85 | 0.8 | 0.7 | 0.6 |
# | area | 1296 | 1596 | 1813 | 225 | 1900 | 81 |
# | outcome | hit | duplicate of A | hit | false alarm | hit | false alarm |
#
# Give six new scores, for A to F, that come from a non-decreasing $f$ and **change** the AP. Type them or compute them from `six.scores`. `report` lets you try ideas out.

# %% facts=true
says("score | 0.95 | 0.9 | 0.85 | 0.8 | 0.7 | 0.6", *six.scores)
says("area | 1296 | 1596 | 1813 | 225 | 1900 | 81", *nmslab.box_area(six.boxes))
assert tp.tolist() == [True, False] * 3

# %% answer="flattened_scores"
flattened_scores = ...  # six numbers: f(score) for A, B, C, D, E, F
### BEGIN SOLUTION
# f(s) = min(s, 0.85) ties A, B and C. Area then ranks them C, B, A, so two hits come before the
# duplicate, and AP rises from 34/45 to 13/15. Tying only A and B would not do: they swap roles,
# and the list still reads hit, false alarm.
flattened_scores = np.minimum(six.scores, 0.85)
### END SOLUTION

# %% check="flattened_scores"
check.flattened_scores(flattened_scores)

# %% [markdown]
# Real evaluations meet this trouble when scores are saved with too few digits. Many tools break a tie by position in the file, so that shuffling the lines can change the AP that they report.
#
# ## Eleven points (3 points)
#
# The PASCAL VOC 2007 benchmark summed up the same curve differently. It read off a height at eleven recall levels, and took their mean:
#
# $$\text{AP}_{11} = \tfrac{1}{11} \sum_{r \in \{0,\ 0.1,\ \dots,\ 1\}} h(r), \qquad h(r) = \max_{k:\ r_k \ge r} p_k.$$
#
# In words, $h(r)$ is the best precision at a recall of at least $r$. It is 0 if the curve never gets that far.
#
# | $k$ | 1 | 2 | 3 | 4 | 5 | 6 |
# |:--|:--|:--|:--|:--|:--|:--|
# | $p_k$ | 1 | 1/2 | 2/3 | 1/2 | 3/5 | 1/2 |
# | $r_k$ | 1/3 | 1/3 | 2/3 | 2/3 | 1 | 1 |
#
# **Guess** whether the result will lie above or below the all-point AP. Then work out all eleven heights for the six detections, and their mean.

# %% facts=true
precisions, recalls = nmslab.precision_recall(tp, order, 3)
says("| 1 | 1/2 | 2/3 | 1/2 | 3/5 | 1/2 |", *precisions)
says("| 1/3 | 1/3 | 2/3 | 2/3 | 1 | 1 |", *recalls)
says("1/11", 1 / len(range(11)))

# %% answer="eleven_heights"
eleven_heights = {
    "heights": ...,  # a list: h(0), h(0.1), ..., h(1), as fractions or to three decimals
    "ap": ...,  # a fraction, or three decimals
}
### BEGIN SOLUTION
# r = 0 to 0.3: all six points count, and the best precision is 1.
# r = 0.4 to 0.6: points 3 to 6 count, and the best is 2/3.
# r = 0.7 to 1: only points 5 and 6 count, since 2/3 < 0.7, and the best is 3/5.
# The mean is (4 + 2 + 12/5) / 11 = 42/55 = 0.7636, a little above the all-point 0.7556.
eleven_heights = {"heights": [1] * 4 + [2 / 3] * 3 + [3 / 5] * 4, "ap": 42 / 55}
### END SOLUTION

# %% check="eleven_heights"
check.eleven_heights(eleven_heights)

# %% [markdown]
# ## Write it (4 points)
#
# One trap first. A detector has found three objects out of ten. **Guess:** does its recall reach the level 0.3, in Python?

# %%
recall = 3 / 10
print(recall >= 0.3, recall >= 3 * 0.1, recall >= np.linspace(0, 1, 11)[3])

# %% [markdown]
# It depends on how the level was made: in floating point, `3 * 0.1` lands a hair above 0.3. Your function must let a recall of exactly 3/10 reach that level, and likewise at every other level.
#
# `tp` is a boolean array in input order, `order` holds the indices best first, and `n_gt` is $M \ge 1$. Return one number, 0 if there are no detections, and leave the inputs unchanged. You may call `nmslab.precision_recall(tp, order, n_gt)`, which returns the arrays $p$ and $r$, but not the library's own 11-point AP. For a hint, run `check.eleven_point_ap.hint()`.

# %% facts=true
says("exactly 3/10", recall)
assert 0.3 <= recall < 3 * 0.1

# %% answer="eleven_point_ap"
def eleven_point_ap(tp, order, n_gt):
    """The mean, over r = 0, 0.1, ..., 1, of the best precision at a recall of at least r."""
    ### BEGIN SOLUTION
    precisions, recalls = nmslab.precision_recall(tp, order, n_gt)
    levels = np.arange(11) / 10  # dividing gives the very float that a recall of 3/10 is
    return np.mean([precisions[recalls >= level].max(initial=0) for level in levels])
    ### END SOLUTION

# %% check="eleven_point_ap"
check.eleven_point_ap(eleven_point_ap)

# %% [markdown]
# Your function now runs in the widget. The chart marks where it samples the curve.
#
# **Guess, then try.** Drag E off its object. How many of the eleven heights fall to 0? And does your proof cover 11-point AP too?

# %%
widgets.Curve(six, eleven_point_ap=eleven_point_ap, conventions=True)

# %% [markdown]
# <details><summary>The answers</summary>
#
# Four: recall now ends at 2/3, short of the levels from 0.7 up. And yes: 11-point AP is computed from the same $p_k$ and $r_k$, so whatever leaves the curve alone leaves it alone too.
#
# </details>

# %% [markdown]
# ## What to take away
#
# - AP sees the order of the scores and nothing else. A high AP does not mean that a score of 0.9 is right nine times in ten.
# - A score threshold $\tau_s$ does see their values. The shy twin has the same AP, but needs a different threshold.
# - Ties hand the order over to the tie rule, so save scores in full.
# - All-point and 11-point AP give different numbers for one curve. Say which you report.
#
# Next: [F3 · Soft-NMS](F3_soft_nms.ipynb)

# %% facts=true
last_recall = nmslab.precision_recall([1, 0, 1, 0, 0, 0], order, 3)[1][-1]
says("now ends at 2/3", last_recall)
assert np.sum(np.arange(11) / 10 > last_recall) == 4
tied = nmslab.match_detections(six.boxes, flattened_scores, six.gt_boxes)
assert np.isclose(nmslab.all_point_ap(*tied, 3), 13 / 15)
