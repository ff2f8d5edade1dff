format: 1
answers:
  - id: bounds
    accept:
      - An upper bound
      - The exact value
      - A lower bound
    why: Only a result inside the window is exact. Outside it, part of the tree may have been cut off.
  - id: reuse
    accept: (2, 5)
    why: At least 6 is beyond a beta of 5. In the other two, the exact value could still matter.
  - id: key
    accept:
      - depth
      - the depth
      - depth left
      - the depth left
      - remaining depth
      - the remaining depth
      - the depth that is left
    why: A search of another depth gives another value.
