# %% [markdown]
# # F1 · IoU at the edges
#
# Intersection over union (IoU) is one line of arithmetic, and its faults hide in the corner cases. After this notebook you will be able to
#
# - give the IoU of any two boxes, even when one has collapsed to a line or a point;
# - build a pair on which two common conventions disagree;
# - explain why this course's boxes are half-open.
#
# **About 20 minutes · 5 points.** Concepts, difficulty 1 of 3. For a hint on any task, run `check.<its name>.hint()`.

# %%
import nmslab
from nmslab import check, widgets

# %% [markdown]
# ## Squeeze a box flat
#
# A box is `(x_min, y_min, x_max, y_max)`. It is **half-open**: like Python's `range`, it includes its min edges and leaves out its max edges. So its width is `x_max - x_min`. The **IoU** of two boxes is the area of their intersection divided by the area of their union.
#
# **Guess first.** B lies wholly inside A. As B gets thinner, does their IoU head for 1, because all of B is covered, or for 0?
#
# Drag a corner of B sideways until B has no width left. Watch the intersection and the union separately.

# %%
widgets.Overlap((0, 0, 10, 10), (3, 2, 8, 8))

# %% [markdown]
# A box with no width or no height is **degenerate**. Real pipelines make them: clip a box that lies beyond the image's edge, or round a tiny one to whole pixels.
#
# As long as the union has some area, the formula works as usual. If both boxes are degenerate, it asks for zero divided by zero, and we need a rule: *their IoU is 1 if their coordinates are exactly equal, and 0 otherwise*.
#
# ## The other convention
#
# Some code, PASCAL VOC's for one, reads a box as **closed**, or pixel-inclusive: both edges belong to it. Columns 0 to 10 are then eleven pixels, and every width and height gains a `+ 1`, those of the intersection too.
#
# ## Work them out (2 points)
#
# Use pencil and paper, with the square `(0, 0, 10, 10)` and the line `(5, 2, 5, 8)`.

# %% answer="degenerate_ious"
degenerate_ious = {
    # Half-open, the square and the line:
    "intersection": ...,
    "union": ...,
    "iou": ...,
    # Half-open, the IoU of the line with...
    "itself": ...,
    "longer_line": ...,  # (5, 2, 5, 9)
    # Pixel-inclusive, the IoU of the square and the line (a fraction, or three decimals):
    "inclusive_iou": ...,
}
### BEGIN SOLUTION
# The line has area 0 * 6 = 0, and so has its intersection with anything. The union is
# 100 + 0 - 0, so the IoU is an ordinary 0 / 100. Two lines have no union, and the rule decides.
# Pixel-inclusive, the line is 1 * 7 pixels, all inside the square's 11 * 11.
degenerate_ious = {"intersection": 0, "union": 100, "iou": 0, "itself": 1, "longer_line": 0, "inclusive_iou": 7 / 121}
### END SOLUTION

# %% check="degenerate_ious"
check.degenerate_ious(degenerate_ious)

# %% [markdown]
# ## Overlapping, or not? (2 points)
#
# Find two boxes in whole pixels, each with some area, that **do not intersect** when read as half-open, but **do** when read as closed.
#
# The sketch shows the IoU under both conventions. Drag its boxes, then run the answer cell, which writes them in for you. You may also type `[box_a, box_b]` in place of the `...`.

# %%
sketch = widgets.Overlap((0, 0, 10, 10), (6, 4, 16, 14), inclusive=True)
sketch

# %% answer="touching_pair"
touching_pair = sketch.answer(...)
### BEGIN SOLUTION
# The boxes share the edge x = 10. Half-open, it belongs to the second box alone, so the IoU is 0.
# Closed, both own that column of 11 pixels, and the IoU is 11 / (121 + 121 - 11) = 11/231.
touching_pair = [(0, 0, 10, 10), (10, 0, 20, 10)]
### END SOLUTION

# %% check="touching_pair"
check.touching_pair(touching_pair)

# %% [markdown]
# ## Does one pixel matter?
#
# Non-maximum suppression (NMS) deletes a box whose IoU with a better one is at least a threshold τ. Take `(0, 0, 10, 10)` and `(2, 2, 12, 12)`. Their IoU is 8/17, so at τ = 0.5 both stay.
#
# **Guess first.** Do both stay under the `+ 1` convention? And what if we describe the same picture in other units, with every coordinate multiplied by 10, or divided by 100 to lie between 0 and 1?

# %%
def inclusive_iou(a, b):
    """Including the max edges is the same as moving them out by one."""
    return nmslab.compute_iou((a[0], a[1], a[2] + 1, a[3] + 1), (b[0], b[1], b[2] + 1, b[3] + 1))


for scale in (1, 10, 0.01):
    a = [scale * value for value in (0, 0, 10, 10)]
    b = [scale * value for value in (2, 2, 12, 12)]
    print(f"× {scale:<5} half-open {nmslab.compute_iou(a, b):.3f}   inclusive {inclusive_iou(a, b):.3f}")

# %% [markdown]
# <details><summary>What happened</summary>
#
# With `+ 1` the IoU is 0.503, and one box is deleted. At ten times the size it is 0.474, and the box is back. Between 0 and 1 the extra "pixel" is as wide as the whole image, and the IoU is 0.930. The half-open IoU never moves.
#
# </details>

# %% [markdown]
# ## Why half-open? (1 point, marked by hand)
#
# Someone proposes to add the `+ 1` to your team's IoU, "because the last pixel counts too". In three or four sentences, explain what that would do to your pair of boxes and why, and give one more reason to stay half-open.

# %% facts=true
a, b = (0, 0, 10, 10), (2, 2, 12, 12)
says("IoU is 8/17", nmslab.compute_iou(a, b))
for scale, words in [(1, "IoU is 0.503"), (10, "size it is 0.474"), (0.01, "IoU is 0.930")]:
    scaled = [[scale * value for value in box] for box in (a, b)]
    says(words, inclusive_iou(*scaled))
    assert abs(nmslab.compute_iou(*scaled) - 8 / 17) < 1e-12
says("IoU of 11/231", inclusive_iou(*touching_pair))

# %% [markdown] written="why_half_open" points=1
# ### BEGIN SOLUTION
# My boxes only share an edge. Half-open, that edge belongs to one of them, so boxes laid side by side cover each pixel once and do not overlap. With `+ 1` both claim the same column of pixels, which gives an IoU of 11/231 to boxes that merely touch. The `+ 1` also ties IoU to the unit: resizing or normalising the image changes it, and can change what NMS keeps.
#
# **Rubric.** Half a point: the shared edge or corner is counted in both boxes, which makes an overlap. Half a point for one more sound reason: IoU does not depend on the unit, areas add up when a box is split, a degenerate box has no area, or the coordinates agree with array slices.
# ### END SOLUTION

# %% [markdown]
# ## What to take away
#
# - Only a pair of degenerate boxes needs a special rule. Everything else is the plain formula.
# - Half-open areas need no `+ 1`, and half-open IoU is the same in any unit.
# - The two conventions differ most for small boxes. When two tools disagree about the same files, look for a `+ 1`.
#
# Next: [F2 · What AP cannot see](F2_ap_invariance.ipynb)
