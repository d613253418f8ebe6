# %% [markdown]
# # 7 · A typical mistake
#
# > "With a score threshold of 0.95, our detector makes no false alarms. Its average precision is
# > therefore 1."
#
# The first sentence is true. This notebook is about the word *therefore*.
#
# After this notebook you will be able to
#
# - tell precision at one threshold from AP;
# - show that neither precision nor the number of boxes that NMS keeps moves in just one direction;
# - word a result so that a reader can trust it.
#
# **About 35 minutes · 6 points.** For a hint on any task, run `check.<its name>.hint()`.

# %%
import nmslab
from nmslab import check, scenes, widgets

# %% [markdown]
# ## A point is not a curve
#
# A **score threshold** $\tau_s$ keeps the detections whose score is at least $\tau_s$. **Precision**
# is the share of those that are **hits**, each matched to an object of its own; the rest are false
# alarms. **Recall** is the share of the objects that they find. Together the two make an **operating point**.
#
# **Guess first.** Below is the detector from the quotation. As you lower $\tau_s$ from 0.95 to 0.6,
# which of these will change: precision, recall, AP?

# %%
six = scenes.six_detections()
widgets.Curve(six, score_threshold=0.95)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# Precision goes from 1 to 1/2, and recall from 1/3 to 1. AP stays at 0.756. The point slides, and the
# curve stays put. That perfect precision was bought by missing two objects out of three.
#
# </details>

# %% [markdown]
# The precision-recall curve is *all* the operating points at once. **AP** is the area under its
# **envelope**, the best precision available at each recall or beyond. So $\tau_s$ is no part of AP.
#
# ## Stricter is not always more precise
#
# **Guess first.** If you raise $\tau_s$, can precision go *down*? Try going from 0.85 to 0.9 above,
# or read it off here.

# %%
tp, order = nmslab.match_detections(six.boxes, six.scores, six.gt_boxes)
precisions, recalls = nmslab.precision_recall(tp, order, len(six.gt_boxes))

print("τ_s   lets in       precision  recall")
for i, precision, recall in zip(order, precisions, recalls, strict=True):
    print(f"{six.scores[i]:<6.2f}{'a hit' if tp[i] else 'a false alarm':<14}{precision:>9.2f}{recall:>8.2f}")

# %% [markdown]
# It can: from 2/3 to 1/2, because the stricter threshold threw out a hit and kept the false alarm
# above it. Going down the list, recall never falls, but precision zigzags. The envelope is there to
# iron out that zigzag.
#
# ## "Lowering the threshold improved my AP"
#
# People report this all the time, and their numbers are real.
#
# **Guess first.** If $\tau_s$ is no part of AP, how can that be? Here the boxes below the threshold are
# deleted *before* the evaluation sees them, as many detectors do by default.

# %%
def ap_after_cut(score_threshold):
    """The AP of the six detections, if those below the threshold are never saved."""
    saved = six.only(nmslab.score_filter(six.scores, score_threshold))
    return nmslab.mean_ap(*scenes.records([saved]))[1]


for cut in (0.95, 0.85, 0.7, 0):
    print(f"saved from {cut:.2f} up: AP {ap_after_cut(cut):.3f}")

# %% [markdown]
# The detector never got better. The cut had chopped off the curve's right-hand end, and the area under
# it. Letting more boxes in at the *bottom* of the list can never lower AP. So evaluate with every box,
# and choose $\tau_s$ afterwards, from what a miss and a false alarm would cost you.
#
# **Your turn** (2 points). Another detector looks for **5** objects, and returns this list. Give
# fractions, or two decimals.
#
# | Score | 0.9 | 0.8 | 0.7 | 0.6 | 0.5 | 0.4 |
# |:--|:--|:--|:--|:--|:--|:--|
# | Verdict | hit | false alarm | false alarm | hit | hit | hit |

# %% answer="point_or_curve"
point_or_curve = {
    "precision": ...,  # at τ_s = 0.6
    "recall": ...,  # at τ_s = 0.6
    "ap": ...,  # all-point AP of the whole list
    "ap_after_cut": ...,  # all-point AP if the boxes below 0.6 were never saved
}
### BEGIN SOLUTION
# τ_s = 0.6 keeps four boxes, two of them hits. Each hit adds 1/5 of recall, at the envelope's height.
# On the whole list that is 1 at the first hit, and the final precision 4/6 at the other three.
# After the cut only two hits are left, at heights 1 and 2/4.
point_or_curve = {
    "precision": 2 / 4,
    "recall": 2 / 5,
    "ap": (1 + 3 * 4 / 6) / 5,
    "ap_after_cut": (1 + 2 / 4) / 5,
}
### END SOLUTION

# %% check="point_or_curve"
check.point_or_curve(point_or_curve)

# %% [markdown]
# ## More tolerant, fewer boxes?
#
# NMS goes down the boxes from the highest score. Each box still standing is kept, and suppresses the
# later ones whose IoU with it is at least τ. A higher τ is more tolerant, so *obviously* it keeps at
# least as many boxes.
#
# **Guess first.** Is that always so? Slide τ from 0 to 1 on these four boxes, and count the survivors.

# %%
sketch = widgets.Suppression(
    [(2, 2, 14, 12), (6, 4, 18, 14), (20, 4, 30, 14), (22, 7, 32, 17)],
    [0.9, 0.8, 0.7, 0.6],
)
sketch

# %% [markdown]
# Here the count only rises, and it usually does. But it need not.
#
# **Find a counterexample** (2 points). Move and resize the four boxes until, somewhere along the
# slider, a **higher** τ keeps **fewer** boxes. Any two thresholds will do; the check looks for them.
#
# Then run the next cell, which writes your boxes into itself. You can also type them in place of the
# `...`, as `{"boxes": [[x_min, y_min, x_max, y_max], ...], "scores": [...]}`. This one is a real
# puzzle, and `check.fewer_kept.hint()` is there for it.

# %% answer="fewer_kept"
fewer_kept = sketch.answer(...)
### BEGIN SOLUTION
# A overlaps B by 0.4, and C and D are B's two halves, each with IoU 0.5.
# At τ = 0.3, A removes B, so nothing removes C or D: three boxes stay.
# At τ = 0.5, B survives and removes both: two boxes stay.
fewer_kept = {
    "boxes": [[0, 0, 10, 4], [0, 0, 10, 10], [0, 0, 5, 10], [5, 0, 10, 10]],
    "scores": [0.9, 0.8, 0.7, 0.6],
}
### END SOLUTION

# %% check="fewer_kept"
check.fewer_kept(fewer_kept)

# %% [markdown]
# ## Say what you measured
#
# A number means little until the reader knows four things.
#
# | Say | For example |
# |:--|:--|
# | the data | 500 held-out street images, with 2,100 cars |
# | the post-processing | per-class NMS at τ = 0.6 |
# | the metric and its convention | 11-point AP, matching at an IoU of $\tau_{\text{IoU}}$ = 0.75 |
# | for a precision, its threshold and its recall | precision 0.9 and recall 0.6 at $\tau_s$ = 0.4 |
#
# **Repair the quotation** at the top (2 points). It describes the six detections: one image, no NMS,
# and matching at 0.5. Write an honest report in two or three sentences, using the numbers that you saw
# above. Add one sentence on why the original *therefore* fails.

# %% [markdown] written="honest_report" points=2
# ### BEGIN SOLUTION
# On one image with three objects, without NMS and matching at an IoU of 0.5, the detector's six boxes
# have an all-point AP of 0.756. At a score threshold of 0.95 it has precision 1 and recall 1/3. One
# image is too little to say how it does elsewhere. The original takes one operating point for the
# whole curve: AP also counts the recall that this point never reaches.
#
# **Rubric.** Half a point each: the right AP, with its convention and matching threshold; precision
# together with its score threshold and recall; the data and the absence of NMS; the explanation that
# precision is one point while AP sums up the whole ranking.
# ### END SOLUTION

# %% [markdown]
# ## What to take away
#
# Precision belongs to one threshold, and AP to the whole ranking. Never quote a precision without its
# recall. And here is the whole chapter, in the order in which a box meets it:
#
# | Step | The rule | The trap |
# |:--|:--|:--|
# | IoU | intersection over union, of half-open boxes | a stray `+ 1`; boxes without area |
# | Rank | score, then area, then index | leaving ties to chance |
# | NMS | a kept box suppresses later ones from IoU τ up | letting a suppressed box suppress |
# | Matching | take the best unused object from $\tau_{\text{IoU}}$ up | counting a duplicate as a hit |
# | AP | the area under the envelope | quoting one point; cutting the list first |
# | mAP | rank across images, average over classes | comparing across conventions |
#
# That completes the first assignment. To hand it in, see the end of
# [the first notebook](01_opening_question.ipynb); `nmslab pack 1-chapter` makes the file.
#
# Next: [F1 · IoU at the edges](../2-exercises/F1_degenerate_iou.ipynb)

# %% facts=true
says("from 1 to 1/2, and recall from 1/3 to 1", precisions[0], precisions[5], recalls[0], recalls[5])
says("AP stays at 0.756", nmslab.all_point_ap(tp, order, 3))
says("going from 0.85 to 0.9", six.scores[2], six.scores[1])
says("from 2/3 to 1/2", precisions[2], precisions[1])
assert ap_after_cut(0.95) < ap_after_cut(0.85) < ap_after_cut(0.7) == ap_after_cut(0)

start = sketch.scene
assert check.fewer_kept.judge({"boxes": start.boxes, "scores": start.scores}).state == "wrong"
assert [len(nmslab.nms(**fewer_kept, iou_threshold=tau)) for tau in (0.3, 0.5)] == [3, 2]
