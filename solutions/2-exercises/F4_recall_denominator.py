# %% [markdown]
# # F4 · The stunted curve
#
# The worst faults in evaluation code do not crash. They return a believable number. After this notebook you will be able to
#
# - find such a fault by holding the code against the definition;
# - predict its effect before you run anything;
# - repair it, and design a test that a false repair cannot pass.
#
# **About 25 minutes · 8 points.** Debugging, difficulty 2 of 3.

# %%
import numpy as np

from nmslab import check, scenes, widgets

# %% [markdown]
# ## The bug report
#
# > The picture shows a box on every object, yet the evaluation says that we miss many of them. Should we train for longer?
#
# Here is the picture. The **ground truth** is the M = 3 real objects, G0 to G2, and there are 6 detections, A to F. Best score first, each detection tries to claim an unclaimed object that it overlaps well enough. If it can, it is a **hit** (true positive); if not, a **false alarm**.
#
# **Guess first:** is the detector to blame? Look for an object without a hit.

# %%
six = scenes.six_detections()
widgets.Matching(six)

# %% [markdown]
# <details><summary>What the picture says</summary>
#
# There is none. Down the ranked list we have hit, false alarm, hit, false alarm, hit, false alarm, and every object is claimed. No training can find more than all of them. Suspect the measuring stick.
#
# </details>

# %% [markdown]
# ## The suspect
#
# After the first $k$ detections, **precision** $p_k$ is the share of those detections that are hits, and **recall** $r_k$ is the share of the real objects that have been found. **Average precision** (AP) adds up each rise in recall times the best precision from there on:
#
# $$\text{AP} = \sum_k (r_k - r_{k-1}) \max_{j \ge k} p_j, \qquad r_0 = 0.$$
#
# This is the code behind the report. `tp[i]` says whether detection `i` is a hit, `order` lists the indices best first, and `n_gt` is M. Read it aloud, a line at a time, against the definitions.

# %% facts=true
import nmslab

tp, order = nmslab.match_detections(six.boxes, six.scores, six.gt_boxes)
assert tp[order].tolist() == [True, False] * 3
says("M = 3 real objects", len(six.gt_boxes))
says("are 6 detections", len(six.boxes))

# %%
def suspect(tp, order, n_gt):
    """Precision and recall after each detection, or so it claims."""
    hits = np.cumsum(tp[order])
    seen = np.arange(1, len(order) + 1)
    precisions = hits / seen
    recalls = hits / len(order)
    return precisions, recalls

# %% [markdown]
# ## Predict before you run (3 points)
#
# A diagnosis is worth something when it predicts the symptoms. On paper, work out:
#
# 1. which variable is the first to get a wrong value;
# 2. the last recall that `suspect` reports for the six detections;
# 3. the AP that follows from its curve;
# 4. that AP once six more false alarms join the *end* of the list, where they should cost nothing;
# 5. the AP that it leads to for a *timid* detector, which faces ten objects and returns just two boxes, both hits.

# %% answer="recall_fault"
recall_fault = {
    "variable": ...,  # "hits", "seen", "precisions" or "recalls"
    "last_recall": ...,  # a fraction, or two decimals
    "ap": ...,
    "padded_ap": ...,
    "timid_ap": ...,
}
### BEGIN SOLUTION
# `recalls` divides by D, the number of detections, where the definition divides by M.
# So every recall, and with it AP, is multiplied by M / D, while the precisions are right.
# Six detections: the last recall is 3/6, and AP = (1 + 2/3 + 3/5) / 6 = 17/45, half of 34/45.
# Twelve detections halve it again, to 17/90.
# The timid detector: recalls 1/2 and 2/2 at precision 1, so AP = 1. Its true AP is 1/5.
recall_fault = {"variable": "recalls", "last_recall": 1 / 2, "ap": 17 / 45, "padded_ap": 17 / 90, "timid_ap": 1}
### END SOLUTION

# %% check="recall_fault"
check.recall_fault(recall_fault)

# %% [markdown]
# With your predictions made, see the symptom. The blue curve comes from `suspect`, and the dashed one is right. Where does each stop?
#
# **Guess, then try.** Drag detection E off its object, and back again. An object lost should cost a third of the recall. How much does it cost here? Then press **+ Detection**, and watch the recall fall although no object was lost.

# %%
widgets.Curve(six, precision_recall=suspect)

# %% facts=true
assert suspect(tp, order, 3)[1][-1] == 1 / 2

# %% [markdown]
# ## Repair it (4 points)
#
# Here is a copy to edit. Change as little as you can.
#
# It receives a boolean array `tp` in input order, an integer array `order`, and `n_gt` of at least 1. It must return `(precisions, recalls)`, both in rank order, for any number of detections (even 0), and leave its inputs unchanged. Do not call `nmslab.precision_recall`. For a hint, run `check.precision_recall.hint()`.

# %% answer="precision_recall"
def precision_recall(tp, order, n_gt):
    """Precision and recall after each detection. As given, one line of this function is wrong."""
    hits = np.cumsum(tp[order])
    seen = np.arange(1, len(order) + 1)
    precisions = hits / seen
    recalls = hits / len(order)
    return precisions, recalls


### BEGIN SOLUTION
def precision_recall(tp, order, n_gt):
    """Precision and recall after each detection, in rank order."""
    hits = np.cumsum(tp[order])
    seen = np.arange(1, len(order) + 1)
    precisions = hits / seen
    recalls = hits / n_gt  # a share of the objects, however many boxes the detector returns
    return precisions, recalls
### END SOLUTION

# %% check="precision_recall"
check.precision_recall(precision_recall)

# %% [markdown]
# The same scene, now run by your function. Run the cell again after each edit.
#
# Confirm the repair: the curve should reach recall 1 at the fifth detection, E, and AP should be 0.7556. Did any point move up or down, or only sideways?

# %%
widgets.Curve(six, precision_recall=precision_recall)

# %% facts=true
says("reach recall 1 at the fifth", precision_recall(tp, order, 3)[1][4])
says("AP should be 0.7556", nmslab.all_point_ap(tp, order, 3))
assert np.array_equal(suspect(tp, order, 3)[0], precision_recall(tp, order, 3)[0])

# %% [markdown]
# ## A repair that only looks right (1 point)
#
# Another repair is tempting: "recall should end at 1, so divide by the final number of hits".
#
# ```python
# recalls = hits / hits[-1]
# ```
#
# On the six detections this gives exactly the right curve. It would pass the confirmation that you have just made, and it is wrong.
#
# Design the test that exposes it. Give a ranked list with at least one hit, and a number of objects, for which this line reports wrong recalls.

# %% facts=true
assert np.array_equal(np.cumsum(tp[order]) / tp.sum(), nmslab.precision_recall(tp, order, 3)[1])

# %% answer="revealing_case"
revealing_case = {
    "tp": ...,  # a list of True and False, best detection first
    "n_gt": ...,
}
### BEGIN SOLUTION
# hits[-1] equals M just when every object is found, so any case with a missed object will do.
revealing_case = {"tp": [True, False], "n_gt": 2}
### END SOLUTION

# %% check="revealing_case"
check.revealing_case(revealing_case)

# %% [markdown]
# ## What to take away
#
# - Precision and recall count the same hits. They differ only in what they divide by.
# - An argument that a function never uses is a clue.
# - When a number contradicts the picture, test the evaluation before you retrain the model.
# - One worked example is a weak test. Choose cases in which quantities that could be confused have different values.
#
# Next: [F5 · Which τ? An experiment](F5_threshold_experiment.ipynb)
